"""Which way the store is going, in the words that the console and `stats` both use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from console.service.models import DayEnd, Trends
from console.text import counted

Subject = Literal["backlog", "decisions", "conflict", "duplicate", "trusted"]

ADMINS_ONLY = "only admins see the whole inbox"


@dataclass(frozen=True)
class Direction:
    subject: Subject
    title: str
    now: str
    change: str = ""
    gap: str = ""
    """What was not measured."""
    moved: int = 0
    """1 if the figure rose, -1 if it fell, and otherwise 0."""
    series: Sequence[float | None] = ()
    """A value for each day, or None for a day that has none."""
    unit: Callable[[float], str] = "{:,.0f}".format


def duration(hours: float) -> str:
    if hours >= 48:
        return f"{hours / 24:,.0f} d"
    return f"{hours:.0f} h" if hours >= 1 else f"{max(1, round(hours * 60))} min"


def directions(trends: Trends) -> list[Direction]:
    days = [trends.before, *trends.history]
    return [
        _backlog(days),
        _decisions(trends, days),
        _clusters("conflict", "Conflicts", days, [day.conflicts for day in days], trends.unscanned),
        _clusters(
            "duplicate", "Duplicates", days, [day.duplicates for day in days], trends.unscanned
        ),
        _trusted(days),
    ]


def backlog_since(then: int, now: int) -> str:
    if then == now:
        return f"The backlog is unchanged, at {now:,}"
    verb = "grew" if now > then else "shrank"
    return f"The backlog {verb} by {abs(now - then):,}, from {then:,} to {now:,}"


def _backlog(days: list[DayEnd]) -> Direction:
    if (waiting := days[-1].pending) is None:
        return Direction("backlog", "Backlog", "", gap=ADMINS_ONLY)
    series = [day.pending for day in days]
    return _compared(Direction("backlog", "Backlog", f"{waiting:,} waiting", series=series), days)


def _decisions(trends: Trends, days: list[DayEnd]) -> Direction:
    empty = Direction("decisions", "Time to a decision", "", unit=duration)
    now, then, period = trends.decision_hours, trends.earlier_decision_hours, len(trends.history)
    if days[-1].pending is None:
        return replace(empty, gap=ADMINS_ONLY)
    if now is None:
        return replace(empty, gap=f"nothing decided in {counted(period, 'day')}")
    series = [day.decision_hours for day in days]
    measured = replace(empty, now=f"median {duration(now)}", series=series)
    if then is None:
        return replace(measured, gap=f"none decided in the {period} d before")
    moved = 0 if duration(now) == duration(then) else 1 if now > then else -1
    word = {1: "slower", 0: "steady", -1: "faster"}[moved]
    return replace(measured, moved=moved, change=f"{word}: {duration(then)} → {duration(now)}")


def _clusters(
    subject: Subject, title: str, days: list[DayEnd], series: list[int | None], unscanned: int
) -> Direction:
    found, waiting = series[-1], f"not scanned: {counted(unscanned, 'lesson')}"
    if found is None:
        return Direction(subject, title, "", gap=waiting, series=series)
    compared = _compared(Direction(subject, title, f"{found:,}", series=series), days)
    if unscanned:
        return replace(compared, now=f"{found:,}+", gap=waiting)
    return compared


def _trusted(days: list[DayEnd]) -> Direction:
    series = [round(100 * (d.trusted or 0) / d.lessons, 1) if d.lessons else None for d in days]
    if (share := series[-1]) is None:
        return Direction("trusted", "Trusted", "", gap="no live lessons")
    return _compared(
        Direction("trusted", "Trusted", _percent(share), series=series, unit=_percent), days
    )


def _percent(share: float) -> str:
    return f"{share:g}%" if share < 10 or share > 99 else f"{share:.0f}%"


def _compared(direction: Direction, days: list[DayEnd]) -> Direction:
    """Adds the change from the first day that was measured to today, which must be one."""
    (start, first), *later = [(n, v) for n, v in enumerate(direction.series) if v is not None]
    if not later:
        return replace(direction, gap="no history before today")
    day, last, unit = days[start].day, later[-1][1], direction.unit
    moved = 0 if unit(first) == unit(last) else 1 if last > first else -1
    word = {1: "growing", 0: "steady", -1: "shrinking"}[moved]
    return replace(
        direction,
        moved=moved,
        change=f"{word}: {unit(first)} → {unit(last)}" if moved else f"{word} at {unit(last)}",
        gap=f"no history before {day.day} {day:%b}" if start else "",
    )
