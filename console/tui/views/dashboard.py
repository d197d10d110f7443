"""Today's statistics as panels of figures, each of which leads somewhere."""

from console.service.models import LessonFilter, Stats
from console.text import age
from console.tui import styled_text as styled
from console.tui.lesson_query import Query
from console.tui.views.chart import Chart
from console.tui.views.panel import Destination, Figure, Panel

_AGES = {
    "day": "under a day",
    "week": "1 to 7 days",
    "month": "7 to 30 days",
    "older": "over 30 days",
}
_MOST_CATEGORIES = 10


def _lessons(name: str, **where: object) -> Query:
    return Query(LessonFilter.model_validate(where), name=name)


def panels(stats: Stats, role: str) -> list[Panel]:
    recurring = [
        Figure(top.title, top.recurrence_count, Query.of(top.id), styled.ACCENT)
        for top in stats.most_recurring[:9]
    ]
    weakest = [
        Figure(title, None, _lessons("Low confidence", title=title, confidence_below=0.5))
        for title in stats.low_confidence_titles
    ]
    mean = f"mean {stats.avg_confidence:.2f}" if stats.avg_confidence is not None else ""
    kinds = [
        Figure(kind, n, _lessons(kind.title(), kind=kind), styled.SECONDARY)
        for kind, n in _ranked(stats.by_kind)
    ]
    states = [
        Figure(state, n, _lessons(f"{state.title()} lessons", state=state))
        for state, n in _ranked(stats.by_state)
    ]
    waits = [
        Figure(words, stats.pending_by_age.get(key, 0), "inbox", styled.WARN)
        for key, words in _AGES.items()
    ]
    whose = "" if role == "admin" else "yours"
    every = [
        Panel("Needs you" if role == "admin" else "Needs an admin", _to_do(stats, role)),
        Panel("Categories", _categories(stats), f"{stats.total:,} live lessons", bars=True),
        Panel("Confidence", _histogram(stats), mean, bars=True),
        _activity("Written", [day.written for day in stats.activity], styled.PRIMARY),
        _activity("Decided", [day.decided for day in stats.activity], styled.GOOD),
        _activity("Votes and ratings", [day.votes for day in stats.activity], styled.SECONDARY),
        Panel("Most recurring", recurring),
        Panel("Lowest confidence", weakest),
        Panel("Time in the inbox", waits if stats.pending else [], whose, bars=True),
        Panel("Kinds", kinds, bars=True),
        Panel("States", states, bars=True),
    ]
    return [panel for panel in every if panel.figures]


def _activity(title: str, daily: list[int], tone: str) -> Panel:
    total = Figure(f"In the last {len(daily)} days", sum(daily), "log", tone)
    return Panel(title, [total], chart=Chart(daily, tone))


def _ranked(counts: dict[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _clusters(label: str, count: int, scanned: bool, leads_to: Destination, tone: str) -> Figure:
    if scanned or count:
        return Figure(label, count, leads_to, tone, "" if scanned else "so far")
    return Figure(label, None, leads_to, note="not scanned")


def _to_do(stats: Stats, role: str) -> list[Figure]:
    oldest = f"oldest {age(stats.oldest_pending_at)}" if stats.oldest_pending_at else ""
    low = Query(LessonFilter(confidence_below=0.5), "weakest", name="Low confidence")
    twins = Query(LessonFilter(repeated_title=True), "title", name="Repeated titles")
    inbox = "In the inbox" if role == "admin" else "Sent by you"
    waiting = Figure(inbox, stats.pending, "inbox", styled.WARN, oldest)
    return [
        *([waiting] if role != "viewer" else []),
        Figure("Flagged as wrong", stats.flagged, _lessons("Flagged", state="flagged"), styled.BAD),
        _clusters("Conflicts", stats.conflict_clusters, stats.scanned, "conflict", styled.BAD),
        _clusters(
            "Clusters of duplicates",
            stats.duplicate_clusters,
            stats.scanned,
            "duplicate",
            styled.WARN,
        ),
        Figure("Repeated titles", stats.duplicate_title_count, twins, styled.WARN),
        Figure("Confidence below 0.5", stats.low_confidence_count, low, styled.WARN),
        Figure("Dormant", stats.dormant, _lessons("Dormant", dormant=True)),
        Figure(
            "Dormant within 14 days",
            stats.dormant_soon,
            _lessons("Dormant soon", dormant_soon=True),
        ),
    ]


def _categories(stats: Stats) -> list[Figure]:
    ranked = _ranked(stats.by_category)
    figures = [
        Figure(
            name,
            count,
            _lessons(f"Category {name}", category="" if name == "uncategorised" else name),
        )
        for name, count in ranked[:_MOST_CATEGORIES]
    ]
    if rest := ranked[_MOST_CATEGORIES:]:
        figures.append(
            Figure(f"{len(rest):,} more", sum(count for _, count in rest), Query(), styled.MUTED)
        )
    return figures


def _histogram(stats: Stats) -> list[Figure]:
    """From the top down to the lowest tenth that has a lesson."""
    lowest = next((tenth for tenth, count in enumerate(stats.confidence_histogram) if count), 10)
    figures = []
    for tenth in range(9, lowest - 1, -1):
        low, high = tenth / 10, (tenth + 1) / 10
        name = f"{low:.1f} to {high:.1f}"
        query = _lessons(
            f"Confidence {name}", min_confidence=low, confidence_below=high if tenth < 9 else None
        )
        figures.append(
            Figure(name, stats.confidence_histogram[tenth], query, styled.confidence_tone(low))
        )
    return figures
