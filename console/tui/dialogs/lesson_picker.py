"""Choose a lesson by searching for it."""

from collections.abc import Awaitable, Callable
from functools import partial

from console.service.lessons import Lessons
from console.service.models import Lesson, LessonFilter
from console.tui.dialogs.picker import Option, Picker


def lesson_picker(
    title: str,
    lessons: Lessons,
    near: str,
    then: Callable[[Lesson], Awaitable[None] | None],
    but: str | None = None,
) -> Picker:
    """Until something is typed, it lists what a search for `near` finds."""

    async def find(typed: str) -> list[Option]:
        named = (await lessons.page(LessonFilter(title_contains=typed or None), limit=20)).lessons
        found = (await lessons.search(typed or near, limit=20)).lessons
        ordered = [*named, *found] if typed else [*found, *named]
        others = {other.id: other for other in ordered if other.id != but and other.scope == "team"}
        return [
            Option(other.title, partial(then, other), note=other.topic) for other in others.values()
        ]

    return Picker(title, find)
