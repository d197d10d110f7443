"""The parts of an agent's prompt: the base, a project's rules, and the trusted lessons."""

from functools import partial
from pathlib import Path

from console.files.decoding import read_text
from console.rules.quoting import quoted, quoted_line
from console.rules.sync_plan import rule_text
from console.service.client import Service
from console.service.models import GENERAL, Lesson, LessonFilter
from console.service.paging import all_rows
from console.text import short_id

_BASE_PROMPT = (
    "You are working in a team's project. The team agreed on the rules below and vouches for the "
    "lessons, which come from earlier work. Keep to the rules, and apply a lesson where it fits."
)


def base_prompt() -> str:
    """Quibbler's, for those who have one."""
    path = Path.home() / ".quibbler" / "prompt.md"
    return read_text(path).rstrip() if path.is_file() else _BASE_PROMPT


async def trusted_lessons(service: Service, project: str, limit: int | None = None) -> list[Lesson]:
    """The project's, the general, the other topics' and the global ones, each strongest first."""
    lessons: dict[str, Lesson] = {}
    for place in ({"topic": project}, {"topic": GENERAL}, {}, {"scope": "global"}):
        where = LessonFilter.model_validate({"trusted": True, **place})
        page = partial(service.lessons.page, where, "strongest")
        found = await all_rows(page, limit, page_size=500)
        lessons |= {lesson.id: lesson for lesson in found if lesson.kind != "rule"}
    return list(lessons.values())[:limit]


def rule_passage(rule: Lesson) -> str:
    return f"### Rule: {quoted_line(rule.title)}\n\n{quoted(rule_text(rule))}"


def lesson_passage(lesson: Lesson) -> str:
    advice = lesson.recommendation not in (None, lesson.body)
    text = f"{lesson.body}\n\nRecommendation: {lesson.recommendation}" if advice else lesson.body
    name = quoted_line(f"{lesson.title} ({lesson.topic}, id {short_id(lesson.id)})")
    return f"### Lesson: {name}\n\n{quoted(text)}"
