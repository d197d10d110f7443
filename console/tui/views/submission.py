"""A row of the inbox: why it is there, what approving it would do, and the whole of its text."""

from textual.content import Content

from console.service.models import LessonStory, Match, Submission
from console.service.models.inbox import LabelChange
from console.text import age, ago, who
from console.tui import styled_text as styled
from console.tui.views.diff import Side, side_by_side, whole
from console.tui.views.story import history, record

_TONES = {
    "conflict": styled.BAD,
    "flagged": styled.BAD,
    "rejected": styled.BAD,
    "override": styled.WARN,
    "removal": styled.WARN,
    "declined": styled.WARN,
    "duplicate": styled.PRIMARY,
    "similar": styled.PRIMARY,
    "rule": styled.SECONDARY,
    "new": styled.GOOD,
    "approved": styled.GOOD,
    "withdrawn": styled.MUTED,
}


def submission_row(
    submission: Submission, width: int, roomy: bool, *, refused: bool
) -> styled.Lines:
    word = submission.label if submission.status == "pending" else submission.status
    label = (
        styled.line("✗ failed", f"bold {styled.BAD}")
        if refused
        else styled.line(word, _TONES.get(word, styled.ACCENT))
    )
    start = styled.join(styled.fit(label, 10), styled.line(submission.title))
    when = styled.prose(age(submission.created_at).rjust(6), styled.MUTED)
    if roomy:
        more = styled.dotted(submission.topic, submission.author, _repeats(submission))
        waited = styled.fit(styled.line(age(submission.created_at), styled.MUTED), 10)
        return [styled.fit(start, width), styled.fit(styled.join(waited, more), width)]
    topic = styled.fit(styled.line(submission.topic, styled.MUTED), 9)
    return [styled.spread(start, styled.join(topic, when) if width > 54 else when, width)]


def submission_heading(submission: Submission) -> Content:
    return styled.dotted(
        styled.line(submission.topic, f"bold {styled.ACCENT}"),
        submission.kind,
        f"from {who(submission.author, submission.agent)}",
        ago(submission.created_at),
        _repeats(submission),
    )


def present(
    submission: Submission, story: LessonStory | None, offers: Content, width: int, *, plain: bool
) -> styled.Lines:
    target = submission.previewed
    lines = styled.wrap(_headline(submission), width)
    lines += styled.wrap(offers, width) if offers else []
    lines.append(styled.BLANK)
    if submission.asks_removal:
        lines += whole(target or submission, width)
    else:
        stored = submission.as_approved
        lines += _compared(stored, target, width, plain) if target else whole(stored, width)
        lines += _labels(submission, width)
        for match in submission.matches:
            if match is not target:
                title = "Also close" if match.close else "Related"
                body = _compared(submission, match, width, plain)
                lines += styled.section(title, body, width, _verdict(match))
    if story:
        lines += styled.section("The lesson's record", record(story, story, width), width)
        lines += styled.section("History", history(story, width), width)
    return lines


def _repeats(submission: Submission) -> str | None:
    return f"sent {submission.repeats} times" if submission.repeats > 1 else None


def _headline(submission: Submission) -> Content:
    word, why = submission.label, submission.why.text
    if submission.status != "pending":
        when, note = submission.reviewed_at, submission.review_note
        by = f"by {submission.reviewed_by}, {ago(when)}" if when else "by its sender"
        word, why = submission.status, f"{by}: “{note}”" if note else by
    tone = _TONES.get(word, styled.ACCENT)
    return styled.join(styled.line(word.title(), f"bold {tone}"), "  ", styled.line(why))


def _verdict(match: Match) -> str:
    alike = f"{match.similarity:.0%} alike"
    return f"{alike} · conflict: {match.cause.summary}" if match.cause else alike


def _compared(proposed: Submission, match: Match, width: int, plain: bool) -> styled.Lines:
    old = styled.dotted(
        styled.line(
            match.state.title(), f"bold {styled.MUTED if match.state == 'live' else styled.WARN}"
        ),
        f"revision {match.revision}" if match.revision else None,
        styled.confidence(match.confidence) if match.confidence is not None else None,
        match.topic if match.topic != proposed.topic else None,
    )
    new = Side(styled.line("Proposed", f"bold {styled.MUTED}"), proposed)
    return side_by_side(Side(old, match), new, width, plain=plain, cause=match.cause)


def _labels(submission: Submission, width: int) -> styled.Lines:
    approval = submission.approval
    if approval is None:
        return styled.section("Filed as", styled.facts(submission.labelled(), width), width)
    changes = styled.facts(((change.name, _change(change)) for change in approval.changes), width)
    title = "Approval also changes" if approval.effect == "replace" else "Filed as"
    return styled.section(title, changes, width)


def _change(change: LabelChange) -> Content:
    old, new = change.texts
    return styled.join(styled.prose(f"{old} → " if old else "", styled.MUTED), styled.line(new))
