"""A lesson in a list, and its story: what it says, how it stands, and what has happened to it."""

from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import pairwise

from textual.content import Content

from console.service.models import Lesson, LessonStory, Link, Relevance, Revision
from console.text import age, ago, counted, short_id
from console.tui import styled_text as ink
from console.tui.views.diff import Side, side_by_side, whole

_STATE_TONES = {"flagged": ink.BAD, "removed": ink.BAD, "retired": ink.WARN, "dormant": ink.MUTED}
_SIGNS = {
    "up": ("▲ ", ink.GOOD),
    "down": ("▼ ", ink.BAD),
    "useful": ("◆ ", ink.GOOD),
    "not useful": ("◆ ", ink.BAD),
    "occurrence": ("● ", ink.ACCENT),
}
_REVISIONS_SHOWN = 10


def standing(lesson: Lesson) -> Content:
    """A word for a lesson that is anything but live and awake."""
    word = lesson.state if lesson.state != "live" else "dormant" if lesson.dormant else ""
    return ink.line(word, f"italic {_STATE_TONES.get(word, ink.SECONDARY)}")


def lesson_row(lesson: Lesson, width: int, roomy: bool) -> ink.Lines:
    start = ink.join(ink.confidence(lesson.confidence), "  ", ink.line(lesson.title))
    when = ink.prose(age(lesson.updated_at).rjust(6), ink.MUTED)
    if roomy:
        more = ink.dotted(standing(lesson), lesson.topic, lesson.category, lesson.author)
        return [ink.spread(start, when, width), ink.fit(more.pad_left(6), width)]
    place = ink.fit(standing(lesson) or ink.line(lesson.topic, ink.MUTED), 9)
    end = ink.join(place, when) if width > 60 else standing(lesson)
    return [ink.spread(start, end, width)]


def lesson_heading(lesson: Lesson) -> Content:
    return ink.dotted(
        ink.line(lesson.topic, f"bold {ink.ACCENT}"),
        lesson.kind,
        lesson.category,
        f"by {lesson.author}",
        "global" if lesson.scope == "global" else None,
        f"id {short_id(lesson.id)}",
    )


def tell(
    lesson: Lesson,
    story: LessonStory | None,
    width: int,
    *,
    plain: bool,
    rank: ink.Lines | None = None,
) -> ink.Lines:
    """The story arrives after the row, and only adds to the end of what is being read."""
    if story and story.revision == lesson.revision:
        lesson = story
    lines = whole(lesson, width) + (rank or [])
    lines += ink.section("Standing", record(lesson, story, width), width)
    if story:
        lines += ink.section(
            "Links", [row for link in story.links for row in _link(story, link, width)], width
        )
        merged = [ink.fit(ink.line(other.title), width) for other in story.merged]
        lines += ink.section("Merged into it", merged, width)
        lines += _revisions(story, width, plain)
        lines += ink.section("History", history(story, width), width)
    return lines


def record(lesson: Lesson, story: LessonStory | None, width: int) -> ink.Lines:
    tone = ink.confidence_tone(lesson.confidence)
    votes = (
        f"{lesson.upvotes} up, {lesson.downvotes} down"
        if lesson.upvotes or lesson.downvotes
        else "no votes"
    )
    if story and story.voters:
        votes += f", from {counted(story.voters, 'person', 'people')}"
    bar = ink.join(ink.meter(lesson.confidence, 10, tone), " ", ink.confidence(lesson.confidence))
    rated = f"score {lesson.score:.2f} of 10"
    if lesson.accuracy is not None:
        rated += (
            f" · accuracy {lesson.accuracy:.1f} from {counted(lesson.accuracy_count, 'rating')}"
        )
    by = f"by {lesson.state_by}" if lesson.state_by else ""
    state = lesson.state != "live" and ink.dotted(
        standing(lesson),
        by if by not in (lesson.state_reason or "") else None,
        lesson.state_reason,
        tone="",
    )
    reach = ink.line(story.reach, ink.GOOD if story.trusted else "") if story else None
    return ink.facts(
        [
            ("State", state or None),
            ("Confidence", ink.dotted(bar, votes, tone="")),
            ("Rated", rated),
            ("Came up", _ageing(lesson)),
            ("Tags", ink.line(", ".join(lesson.tags), ink.SECONDARY)),
            ("Source", ink.line(lesson.source_ref or "")),
            ("Applies to", ink.line(listed(lesson.axes))),
            ("Extras", ink.line(listed(lesson.other_texts))),
            ("Agents", reach),
        ],
        width,
    )


def listed(fields: Mapping[str, object]) -> str:
    return "; ".join(
        f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in fields.items()
    )


def ranking(relevance: Relevance, width: int) -> ink.Lines:
    parts = relevance.model_dump(exclude={"combined"}, exclude_none=True)
    cells = [
        ink.join(
            ink.prose(f"{name:8}", ink.MUTED), ink.meter(share, 8, ink.ACCENT), f" {share:.2f}"
        )
        for name, share in parts.items()
    ]
    across = max(1, (width + 3) // 24)
    rows = [Content("   ").join(cells[n : n + across]) for n in range(0, len(cells), across)]
    return ink.section("Why it was found", rows, width, f"rank {relevance.combined:.2f}")


def history(story: LessonStory, width: int) -> ink.Lines:
    lines: ink.Lines = []
    for entry in story.history:
        when, sign = ink.prose(f"{age(entry.at):>6}  ", ink.MUTED), ink.prose(*_SIGNS[entry.kind])
        lines += ink.hanging(ink.join(when, sign), ink.line(f"{entry.who} {entry.what}"), width)
    return lines


def other_end(lesson: Lesson, link: Link) -> tuple[str, str, str]:
    """The relation as read from this lesson, then the other lesson's id and title."""
    relation = link.relation.replace("_", " ")
    if link.source_id == lesson.id:
        return f"→ {relation}", link.target_id, link.target_title
    return f"← {relation}", link.source_id, link.source_title


def _link(lesson: Lesson, link: Link, width: int) -> ink.Lines:
    relation, _, title = other_end(lesson, link)
    lead = ink.prose(f"{relation}  ", ink.SECONDARY)
    return ink.hanging(lead, ink.dotted(ink.line(title), link.reason), width)


def _ageing(lesson: Lesson) -> str:
    times = "once," if lesson.recurrence_count == 1 else f"{lesson.recurrence_count} times, last"
    told = f"{times} {ago(lesson.last_occurred_at)}"
    if lesson.exempt:
        return f"{told} · exempt from ageing"
    if lesson.dormant:
        return f"{told} · dormant"
    if lesson.dormant_at is None:
        return told
    days = (lesson.dormant_at - datetime.now(UTC)).days + 1
    return f"{told} · dormant in {counted(days, 'day')}"


def _revisions(story: LessonStory, width: int, plain: bool) -> ink.Lines:
    def side(revision: Revision) -> Side:
        name = f"Revision {revision.revision}" + (" (current)" if revision.is_current else "")
        return Side(ink.dotted(ink.line(name), revision.author, ago(revision.created_at)), revision)

    steps = list(pairwise(story.revisions))[::-1]
    lines: ink.Lines = []
    for old, new in steps[:_REVISIONS_SHOWN]:
        lines += [*side_by_side(side(old), side(new), width, plain=plain), ink.BLANK]
    note = (
        f"the latest {_REVISIONS_SHOWN} changes of {len(steps)}"
        if len(steps) > _REVISIONS_SHOWN
        else ""
    )
    return ink.section("Revisions", lines[:-1], width, note)
