"""The editors of a cluster and of a conflict. They are imported when first opened."""

from collections.abc import Callable, Sequence
from functools import partial

from console.errors import LessondeskError
from console.service.client import Service
from console.service.models import Changed, Draft, Lesson
from console.tui.dialogs.editor import changes_in
from console.tui.dialogs.form import Form
from console.tui.dialogs.lesson_form import LessonForm
from console.tui.widgets.other_texts import OtherText


def edit_then_merge(
    keeper: Lesson,
    merging: Sequence[Lesson],
    left_out: Sequence[Lesson],
    save: Callable[[Form, Draft | None], None],
) -> Form:
    others = [_other("Merges in", lesson) for lesson in merging]
    others += [_other("Left out", lesson) for lesson in left_out]
    return LessonForm(
        "Edit the keeper, then merge",
        keeper,
        others,
        lambda form: save(form, changes_in(form)),
        verb="Merge",
        draft=f"edit {keeper.id}",
    )


def edit_then_settle(
    service: Service,
    stands: Lesson,
    falls: Lesson,
    done: Callable[[object], None],
    undone: Callable[[], None],
) -> Form:
    seen = {lesson.id: lesson.revision for lesson in (stands, falls)}

    async def edit(form: Form, changes: Draft) -> Changed:
        # The removal checks this too, but by then the edit would be stored.
        if event := await form.console.presence.settlement(seen=seen):
            raise LessondeskError("already_decided", f"{event.actor} {event.summary} meanwhile")
        reply = await service.writing.edit(stands.id, changes, revision=seen[stands.id])
        seen[stands.id] = reply.revision
        return reply

    def submit(form: Form) -> None:
        changes = changes_in(form)
        settle = partial(service.duplicates.settle_conflict, stands.id, falls.id, seen=seen)
        form.save(settle, done, undone, first=partial(edit, form, changes) if changes else None)

    return LessonForm(
        "Edit the lesson that stands, then remove the other",
        stands,
        [_other("Is removed", falls)],
        submit,
        verb="Settle",
        draft=f"edit {stands.id}",
    )


def _other(role: str, lesson: Lesson) -> OtherText:
    return OtherText(role, lesson, f"{lesson.confidence:.2f} · {lesson.topic} · by {lesson.author}")
