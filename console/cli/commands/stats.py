"""`stats`: the figures of the store."""

from collections.abc import Mapping

from console.cli.output import facts, heading, notice, on_terminal, say, table
from console.cli.parts import Column
from console.cli.store import connect
from console.cli.wording import dotted, when
from console.service.models import Stats
from console.text import counted, short_id

_BAR = 20


async def stats() -> Stats:
    """Count the live lessons, and show what needs doing.

    Examples:
        lessondesk stats
        lessondesk stats --json | jq .by_category
    """
    async with connect() as service:
        figures = await service.lessons.stats()
    if figures.source == "file":
        notice("The store cannot be reached, so these figures are the lessons file's.")
    _print_totals(figures)
    _print_categories(figures.by_category)
    _print_titles("Low confidence", figures.low_confidence_titles, figures.low_confidence_count)
    _print_titles("Repeated titles", figures.duplicate_titles, figures.duplicate_title_count)
    if figures.most_recurring:
        heading("Most recurring")
        table(
            [Column("Id", tone="name"), Column("Times", right=True), Column("Lesson", wide=True)],
            [(short_id(r.id), f"{r.recurrence_count}", r.title) for r in figures.most_recurring],
        )
    return figures


def _print_totals(figures: Stats) -> None:
    mean, oldest = figures.avg_confidence, figures.oldest_pending_at
    others = (f"{n:,} {state}" for state, n in figures.by_state.items() if n and state != "live")
    totals = [
        ("Lessons", dotted(f"{figures.total:,} live", *others)),
        ("Mean confidence", f"{mean:.4f}" if mean is not None else None),
        ("Below 0.5", f"{figures.low_confidence_count:,}"),
    ]
    if figures.source == "store":
        since = f" · oldest sent {when(oldest)}" if oldest else ""
        totals += [
            ("Inbox", f"{figures.pending:,} waiting{since}"),
            ("Duplicates", counted(figures.duplicate_clusters, "cluster")),
            ("Conflicts", f"{figures.conflict_clusters:,}"),
            ("Dormant", f"{figures.dormant:,} now · {figures.dormant_soon:,} soon"),
        ]
    facts(totals)


def _print_categories(counts: Mapping[str, int]) -> None:
    if not counts:
        return
    most = max(counts.values()) or 1
    columns = [Column("Category", wide=True), Column("Lessons", right=True)]
    rows = [[name, f"{n}"] for name, n in sorted(counts.items(), key=lambda item: -item[1])]
    if on_terminal():
        columns.append(Column("", tone="name"))
        rows = [[name, n, "▇" * max(1, round(_BAR * int(n) / most))] for name, n in rows]
    say()
    table(columns, rows)


def _print_titles(name: str, titles: list[str], total: int) -> None:
    if titles:
        heading(name)
    for title in titles:
        say(title, indent=2)
    if total > len(titles):
        say(f"and {total - len(titles):,} more", indent=2)
