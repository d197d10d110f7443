"""The top of the dashboard: what changed since the last sitting, and which way things are going."""

from dataclasses import replace

from console.service.directions import Direction, Subject, backlog_since, directions
from console.service.models import LessonFilter, Pulse, Trends
from console.text import ago
from console.tui import styled_text as styled
from console.tui.lesson_query import Query
from console.tui.views.chart import Chart
from console.tui.views.panel import Destination, Figure, Panel

_SINCE = "Since your last sitting"
_ARROWS = {1: "▲ ", 0: "", -1: "▼ "}
_SUBJECTS: dict[Subject, tuple[Destination, str]] = {
    "backlog": ("inbox", styled.PRIMARY),
    "decisions": ("log", styled.SECONDARY),
    "conflict": ("conflict", styled.BAD),
    "duplicate": ("duplicate", styled.WARN),
    "trusted": (Query(LessonFilter(trusted=True), name="Trusted"), styled.GOOD),
}


def since_panel(trends: Trends) -> Panel:
    if (news := trends.since_last_sitting) is None:
        return Panel(
            _SINCE, [], remark="No earlier sitting is on record. Next time, what changed is here."
        )
    arrived = LessonFilter(arrived_after=news.ended_at.isoformat())
    figures = [
        _new(news.lessons, "lesson", Query(arrived, "newest", name="New since your last sitting")),
        _new(news.conflicts, "conflict", "conflict", styled.BAD),
        _new(news.duplicates, "duplicate", "duplicate", styled.WARN),
    ]
    votes = Figure("votes and ratings", news.votes, "log", styled.SECONDARY)
    backlog, waiting = "", trends.history[-1].pending
    if news.pending_then is None or waiting is None:
        figures.append(votes)
    else:
        backlog = f"{backlog_since(news.pending_then, waiting)}."
        figures[:0] = [
            Figure("sent for review", news.sent, "inbox", styled.WARN),
            Figure("decided", news.decided, "log", styled.GOOD),
            votes,
        ]
    return Panel(_SINCE, figures, f"ended {ago(news.ended_at)}", lead=backlog)


def _new(count: int | None, noun: str, leads_to: Destination, tone: str = "") -> Figure:
    if count is None:
        return Figure(f"{noun}s not scanned", None, leads_to, styled.MUTED)
    return Figure(f"new {noun}" + "s" * (count != 1), count, leads_to, tone)


def trend_panels(trends: Trends, pulse: Pulse) -> list[Panel]:
    backlog, *others = [_panel(direction) for direction in directions(trends)]
    # The inbox does not list these rows, so its count is lower than the backlog.
    put_off = [
        f"{n:,} {how}"
        for how, n in (("snoozed", pulse.snoozed), ("with senders", pulse.asked))
        if n
    ]
    if put_off and pulse.role == "admin":
        remarks = (f"of them {', '.join(put_off)}", backlog.remark)
        backlog = replace(backlog, remark="; ".join(filter(None, remarks)))
    return [backlog, *others]


def _panel(direction: Direction) -> Panel:
    leads_to, tone = _SUBJECTS[direction.subject]
    if direction.change:
        improved = (direction.moved > 0) == (direction.subject == "trusted")
        verdict = "" if not direction.moved else styled.GOOD if improved else styled.WARN
        figure = Figure(_ARROWS[direction.moved] + direction.change, None, leads_to, verdict)
    else:
        figure = Figure(direction.gap, None, leads_to, styled.MUTED)
    measured = any(value is not None for value in direction.series)
    return Panel(
        direction.title,
        [figure],
        styled.line(direction.now, styled.STRONG),
        remark=direction.gap if direction.change else "",
        chart=Chart(direction.series, tone, direction.unit) if measured else None,
        wraps=True,
    )
