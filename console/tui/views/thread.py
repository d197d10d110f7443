"""A submission's questions and answers, and a row as its sender sees it."""

from textual.content import Content

from console.service.models import Submission
from console.service.models.inbox import Message
from console.text import age, ago, who
from console.times import shown_time
from console.tui import styled_text as styled
from console.tui.views.diff import Side, side_by_side

# Above a text that is to be decided, a message takes no more lines than this.
_BRIEF_LINES = 2
_WAITS = {"answer": "asked", "snooze": "snoozed"}
_SENT_TONES = {
    "question": f"bold {styled.WARN}",
    "waiting": styled.PRIMARY,
    "snoozed": styled.PRIMARY,
    "approved": styled.GOOD,
    "rejected": styled.BAD,
    "withdrawn": styled.MUTED,
}


def waiting_word(submission: Submission) -> str | None:
    """The word that takes the label's place while the row is out of the way."""
    return _WAITS.get(submission.waits_for or "")


def mark(submission: Submission) -> Content:
    """Sets apart, in an admin's list, a row that has come back with an answer."""
    is_back = submission.waits_for == "admin" and bool(submission.thread)
    return styled.prose("answered: " if is_back else "", styled.GOOD)


def sent_row(submission: Submission, width: int, roomy: bool) -> styled.Lines:
    """What became of it, with the admin's question or note."""
    word, said = submission.status, submission.review_note
    if submission.waits_for == "answer":
        word, said = "question", submission.thread[-1].text
    elif submission.status == "pending":
        word = waiting_word(submission) or "waiting"
    is_news = submission.unread or word == "question"
    start = styled.join(
        styled.prose("● " if is_news else "  ", styled.WARN),
        styled.fit(styled.line(word, _SENT_TONES.get(word, styled.ACCENT)), 10),
        styled.line(submission.title, styled.STRONG if is_news else ""),
    )
    when = age(submission.reviewed_at or submission.created_at)
    note = styled.line(f"“{said}”" if said else "", styled.MUTED)
    if roomy:
        lead = styled.prose(f"  {when:10}", styled.MUTED)
        under = styled.join(lead, note or styled.line(submission.topic, styled.MUTED))
        return [styled.fit(start, width), styled.fit(under, width)]
    if note:
        start = styled.join(styled.fit(start, width * 5 // 9), " ", note)
    return [styled.spread(start, styled.prose(when.rjust(4), styled.MUTED), width)]


def latest(submission: Submission, width: int) -> styled.Lines:
    """The snooze, and the open question or the last exchange. It stands above the text."""
    lines = []
    if until := submission.snoozed_until:
        told = f"Snoozed until {shown_time(until)}, or until it is sent again."
        lines += styled.wrap(styled.line(told, styled.WARN), width)
    for message in _latest_messages(submission):
        rows = _message(message, width)
        if submission.waits_for != "answer" and rows[_BRIEF_LINES:]:
            *rows, last = rows[:_BRIEF_LINES]
            rows.append(styled.spread(last, styled.line("(more below)", styled.MUTED), width))
        lines += rows
    return lines


def rewording(submission: Submission, width: int, *, plain: bool) -> styled.Lines:
    """The diff against what was first sent. Empty unless an answer has changed the text."""
    if submission.first_sent is None:
        return []
    first, now = (styled.line(word, f"bold {styled.MUTED}") for word in ("First sent", "Now"))
    sides = Side(first, submission.first_sent), Side(now, submission)
    return side_by_side(*sides, width, plain=plain)


def whole_thread(submission: Submission, width: int) -> styled.Lines:
    """Empty if `latest` has shown all of it."""
    thread = submission.thread
    lines = [row for message in thread for row in _message(message, width)]
    shown = latest(submission, width)
    if all(row in shown for row in lines):
        return []
    return styled.section("Thread", lines, width, f"last {ago(thread[-1].created_at)}")


def _latest_messages(submission: Submission) -> list[Message]:
    thread = submission.thread
    if submission.status != "pending":
        return []
    answered = [place for place, message in enumerate(thread) if message.type == "answer"]
    if submission.waits_for == "answer":
        return thread[answered[-1] + 1 :] if answered else thread
    return thread[-2:]


def _message(message: Message, width: int) -> styled.Lines:
    """A bar runs down its side, so that no line of it passes for the console's own words."""
    asks = message.type == "question"
    tone = styled.WARN if asks else styled.GOOD
    name = f"{who(message.author, message.agent)} {'asks' if asks else 'answers'}:"
    text = styled.join(styled.line(name, f"bold {tone}"), " ", message.text)
    return [styled.join(styled.prose("▎", tone), row) for row in styled.wrap(text, width - 1)]
