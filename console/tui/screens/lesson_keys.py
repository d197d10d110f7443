"""What can be done to a lesson, on whichever screen lists it."""

from collections.abc import Awaitable, Callable
from functools import partial

from console.service.models import Changed, Lesson
from console.tui import styled_text as styled
from console.tui.keys import Key
from console.tui.paging import Row
from console.tui.screens.browse import BrowseScreen

_Member = partial(Key, needs="member", on_row=True)
EDIT = _Member("lesson.edit", "e", "Edit", "Edit it; the old text stays as a revision", in_bar=True)
REMOVE = _Member("lesson.remove", "x", "Remove", "Remove it, after asking", in_bar=True)


def lesson_fits(key: Key, lesson: Lesson) -> bool:
    """Whether the lesson's state allows it. Keys that do not depend on that always fit."""
    live, standing = lesson.state == "live", lesson.state in ("live", "flagged", "retired")
    if lesson.scope == "global" and key.needs:
        return key.action == "reinforce"
    return {
        "vote_up": live,
        "vote_down": live,
        "link": live,
        "merge": standing,
        "edit": standing,
        "remove": standing,
        "reinforce": standing,
        "retire": standing and lesson.state != "retired",
        "restore": lesson.state in ("removed", "flagged", "retired") and not lesson.purged,
        "apply": lesson.state == "retired" or (live and lesson.dormant),
    }.get(key.action, True)


async def edit_lesson(screen: BrowseScreen[Row], lesson: Lesson) -> None:
    from console.tui.dialogs.editor import changes_in, held_error, lesson_fields
    from console.tui.dialogs.form import Form

    held: list[dict[str, str]] = []

    def submit(form: Form) -> None:
        changes, edits = changes_in(form), form.edits
        if changes is None:
            form.action_close()
            return

        async def save() -> Changed:
            reply = await screen.service.writing.edit(
                lesson.id, changes, revision=lesson.revision, queue=edits in held
            )
            if reply.result == "redundant_candidate":
                held.append(edits)
                raise held_error(reply)
            return reply

        form.save(save)

    title = f"Edit revision {lesson.revision}"
    await screen.open(Form(title, lesson_fields(lesson), submit, draft=f"edit {lesson.id}"))


async def ask_reason(
    screen: BrowseScreen[Row],
    row: Row,
    lesson: Lesson,
    verb: str,
    call: Callable[[str, str | None], Awaitable[Changed]],
    *,
    leaves_list: bool,
) -> None:
    """Ask before a lesson is taken from agents, and take a reason."""
    from console.tui.dialogs.form import Field, Form

    def done(reply: Changed) -> None:
        if leaves_list and reply.result == "changed":
            screen.drop(row)

    def submit(form: Form) -> None:
        form.save(
            partial(call, lesson.id, form["reason"] or None),
            done,
            undone=partial(screen.seek, screen.identify(row)),
        )

    outcome = "Agents will no longer get it. It can be restored."
    if screen.service.session.refusal("admin"):
        outcome = "If it is not your own, this asks an admin to remove it."
    intro = styled.join(
        styled.line(lesson.title, styled.STRONG), "\n", styled.line(outcome, styled.MUTED)
    )
    reason = Field("reason", "Reason", hint="optional; told to whoever writes it again")
    await screen.open(
        Form(
            f"{verb} this lesson?",
            [reason],
            submit,
            verb=verb,
            intro=intro,
            draft=f"{verb} {lesson.id}",
        )
    )
