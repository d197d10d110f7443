"""A row of the inbox: why it is there, what approving it would do, and the whole of its text."""

from textual.content import Content

from console.service.models import Draft, LessonStory, Match, Submission
from console.text import age, ago, who
from console.tui import styled_text as styled
from console.tui.views.diff import Side, side_by_side, whole
from console.tui.views.story import history, listed, record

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


def replaceable(submission: Submission) -> list[Match]:
    """The matches that an approval could replace."""
    states = ("live", "flagged", "retired") if asks_removal(submission) else ("live", "flagged")
    return [match for match in submission.matches if match.state in states]


def asks_removal(submission: Submission) -> bool:
    return submission.type in ("removal", "flag")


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


def plan(submission: Submission, target: Match | None) -> str:
    """What approval does, to follow the name of its key."""
    if asks_removal(submission):
        return "removes the lesson"
    if target:
        return f"replaces revision {target.revision} of “{target.title}”"
    if submission.kind == "rule":
        return f"makes it a rule of {submission.topic}, replacing nothing"
    return "adds it as a new lesson, replacing nothing"


def present(
    submission: Submission,
    target: Match | None,
    story: LessonStory | None,
    offers: Content,
    width: int,
    *,
    plain: bool,
) -> styled.Lines:
    lines = styled.wrap(_headline(submission, target), width)
    lines += styled.wrap(offers, width) if offers else []
    lines.append(styled.BLANK)
    if asks_removal(submission):
        lines += whole(target or submission, width)
    else:
        lines += _compared(submission, target, width, plain) if target else whole(submission, width)
        title = "Approval also changes" if target and submission.status == "pending" else "Filed as"
        lines += styled.section(title, _labels(submission, target, width), width)
        for match in submission.matches:
            if match is not target:
                title = "Also close" if match.close else "Related"
                body = _compared(submission, match, width, plain, chosen=False)
                lines += styled.section(title, body, width, _verdict(match))
    if story:
        lines += styled.section("The lesson's record", record(story, story, width), width)
        lines += styled.section("History", history(story, width), width)
    return lines


def _repeats(submission: Submission) -> str | None:
    return f"sent {submission.repeats} times" if submission.repeats > 1 else None


def _headline(submission: Submission, target: Match | None) -> Content:
    word, why = _reason(submission, target)
    tone = _TONES.get(word.lower(), styled.ACCENT)
    return styled.join(styled.line(word, f"bold {tone}"), "  ", styled.line(why))


def _reason(submission: Submission, target: Match | None) -> tuple[str, str]:
    sender = who(submission.author, submission.agent)
    if submission.status != "pending":
        when = submission.reviewed_at
        by = f"by {submission.reviewed_by}, {ago(when)}" if when else "by its sender"
        return submission.status.title(), by + _quoted(submission.review_note)
    if submission.type == "flag":
        return "Flagged", submission.reason or f"{sender} rated it wrong"
    if submission.type == "removal":
        return "Removal", f"{sender} asks for it" + _quoted(submission.reason)
    declined = next((m for m in submission.matches if m.state not in ("live", "replaced")), None)
    if submission.conflict_reason == "previously_declined" and declined:
        return "Declined", f"a text like this was {declined.state} before" + _quoted(
            declined.reason
        )
    if target and target.cause:
        return "Conflict", target.cause.summary
    if submission.type == "edit":
        return "Edit", f"{sender} proposes this wording"
    if target and submission.conflict_reason == "source_ref_override":
        return (
            "Override",
            f"it would overwrite {target.author}'s {target.kind} under the same source",
        )
    if target and target.verdict == "duplicate":
        return "Duplicate", f"it repeats a live lesson ({target.similarity:.0%} alike)"
    if target and target.match_type == "source_ref":
        return "Update", "a new text under the same source"
    if target:
        return (
            "Similar",
            f"close to a live lesson, but not the same ({target.similarity:.0%} alike)",
        )
    if submission.kind == "rule":
        return "Rule", "once approved, it is in every prompt of its project"
    return "New", "no live lesson says this"


def _quoted(note: str | None) -> str:
    return f": “{note}”" if note else ""


def _verdict(match: Match) -> str:
    alike = f"{match.similarity:.0%} alike"
    return f"{alike} · conflict: {match.cause.summary}" if match.cause else alike


def _compared(
    submission: Submission, match: Match, width: int, plain: bool, *, chosen: bool = True
) -> styled.Lines:
    old = styled.dotted(
        styled.line(
            match.state.title(), f"bold {styled.MUTED if match.state == 'live' else styled.WARN}"
        ),
        f"revision {match.revision}" if match.revision else None,
        styled.confidence(match.confidence) if match.confidence is not None else None,
        match.topic if match.topic != submission.topic else None,
    )
    proposed = submission
    if (
        chosen
        and submission.type == "lesson"
        and match.has_own_title
        and not submission.has_own_title
    ):
        proposed = submission.model_copy(update={"title": match.title})  # a lesson keeps its name
    new = Side(styled.line("Proposed", f"bold {styled.MUTED}"), proposed)
    return side_by_side(Side(old, match), new, width, plain=plain, cause=match.cause)


def _labels(submission: Submission, target: Match | None, width: int) -> styled.Lines:
    """An edit sets these fields; a new write only fills them, or adds to them."""
    new = Draft.model_validate(submission.model_dump())
    old = Draft.model_validate(target.model_dump()) if target else Draft()
    if target and submission.type != "edit":
        new.topic = old.topic
        new.category = new.category or old.category
        new.source_ref = new.source_ref or old.source_ref
        new.tags = list(dict.fromkeys([*(old.tags or []), *submission.tags]))
        new.axes = (old.axes or {}) | submission.axes
        new.extras = (old.extras or {}) | (new.extras or {})
    before, after = _in_words(old), _in_words(new)
    if target:
        before["Author"], after["Author"] = target.author, submission.author
    return styled.facts(((name, _change(before[name], after[name])) for name in after), width)


def _in_words(draft: Draft) -> dict[str, str]:
    return {
        "Topic": draft.topic or "",
        "Kind": draft.kind or "",
        "Category": draft.category or "",
        "Tags": ", ".join(draft.tags or []),
        "Source": draft.source_ref or "",
        "Applies to": listed(draft.axes or {}),
        "Extras": listed(draft.extras or {}),
    }


def _change(old: str, new: str) -> Content | None:
    if old == new:
        return None
    return styled.join(
        styled.prose(f"{old} → " if old else "", styled.MUTED), styled.line(new or "none")
    )
