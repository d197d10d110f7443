"""A cluster: its lessons, and each one's differences from the keeper."""

from collections.abc import Collection

from textual.content import Content

from console.service.models import Cluster, Lesson
from console.text import ago, counted
from console.tui import styled_text as ink
from console.tui.views.diff import Side, side_by_side


def cluster_row(cluster: Cluster, width: int, roomy: bool) -> ink.Lines:
    tone = ink.BAD if cluster.kind == "conflict" else ink.PRIMARY
    start = ink.join(
        ink.prose(f"{cluster.certainty:4.0%}  ", tone), ink.line(cluster.lessons[0].title)
    )
    size = ink.line(counted(len(cluster.lessons), "lesson"), ink.MUTED)
    topics = ", ".join(dict.fromkeys(lesson.topic for lesson in cluster.lessons))
    more = ink.dotted(topics, cluster.cause.summary if cluster.cause else None)
    return [ink.spread(start, size, width), ink.fit(more.pad_left(6), width)]


def compare(
    cluster: Cluster,
    keeper: Lesson,
    pointed: Lesson,
    left_out: Collection[str],
    width: int,
    *,
    plain: bool,
) -> ink.Lines:
    """The lesson that is pointed at comes first, so that it is in view however many there are."""
    others: list[Lesson] = [lesson for lesson in cluster.lessons if lesson.id != keeper.id]
    start = others.index(pointed)
    kept = Side(_heading("Keeper", ink.GOOD, keeper), keeper)
    lines: ink.Lines = []
    for other in others[start:] + others[:start]:
        fate, tone = ("Left out", ink.WARN) if other.id in left_out else ("Merges in", ink.PRIMARY)
        if len(others) > 1:
            pointer = "› " if other is pointed else ""
            fate = f"{pointer}{fate}, {others.index(other) + 1} of {len(others)}"
        side = Side(_heading(fate, tone, other), other)
        lines += [ink.BLANK, *side_by_side(side, kept, width, plain=plain)]
    return lines + ink.section("Their records", _records(cluster, keeper, width), width)


def confront(conflict: Cluster, stands: Lesson, width: int, *, plain: bool) -> ink.Lines:
    """The two keep their sides whichever stands, since the cause reads from left to right."""
    fates = {True: ("Stands", ink.GOOD), False: ("Is removed", ink.BAD)}
    first, second = (
        Side(_heading(*fates[lesson is stands], lesson), lesson) for lesson in conflict.lessons[:2]
    )
    lines = side_by_side(first, second, width, plain=plain, cause=conflict.cause, rivals=True)
    return [
        ink.BLANK,
        *lines,
        *ink.section("Their records", _records(conflict, stands, width), width),
    ]


def _heading(fate: str, tone: str, lesson: Lesson) -> Content:
    return ink.dotted(
        ink.line(fate, f"bold {tone}"), ink.confidence(lesson.confidence), lesson.topic
    )


def _records(cluster: Cluster, keeper: Lesson, width: int) -> ink.Lines:
    lines: ink.Lines = []
    for lesson in cluster.lessons:
        mark = ink.prose("★ ", ink.GOOD) if lesson.id == keeper.id else ink.prose("  ")
        record = ink.dotted(
            f"by {lesson.author}, {ago(lesson.created_at)}",
            f"{lesson.upvotes} up, {lesson.downvotes} down",
            f"{counted(lesson.recurrence_count, 'occurrence')}",
        )
        lines.append(
            ink.fit(
                ink.join(mark, ink.confidence(lesson.confidence), "  ", ink.line(lesson.title)),
                width,
            )
        )
        lines += ink.hanging(ink.prose(" " * 8), record, width)
    return lines
