"""The inbox's dialogs. They are imported when first opened, to keep the start quick."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, get_args

from console.service.models import Status, Submission
from console.text import counted
from console.tui import styled_text as styled
from console.tui.dialogs.editor import changes_in, lesson_fields
from console.tui.dialogs.form import Field, Form
from console.tui.dialogs.notice import Answer, Notice
from console.tui.views.diff import whole
from console.tui.views.submission import asks_removal, plan

if TYPE_CHECKING:
    from console.tui.screens.inbox import InboxScreen

_NOTE = Field("note", "Note", hint="optional; the sender can read it")
_TITLES_NAMED = 5


def confirm_removal(screen: "InboxScreen", row: Submission) -> Notice:
    remove = Answer("y", "remove", partial(screen.decide, row, screen.approval(row)))
    return Notice("Remove this lesson?", partial(whole, screen.target(row) or row), [remove])


def approve_with_note(screen: "InboxScreen", row: Submission) -> Form:
    approval = screen.approval(row)

    def submit(form: Form) -> None:
        form.action_close()
        call = partial(approval, note=form["note"] or None)
        screen.console.actions.perform(screen.settling(row, call, lambda _: form.forget()))

    intro = styled.line(f"Approval {plan(row, screen.target(row))}.")
    return Form("Approve", [_NOTE], submit, verb="Approve", intro=intro, draft=f"approve {row.id}")


def reject_with_note(screen: "InboxScreen", rows: list[Submission]) -> Form:
    def submit(form: Form) -> None:
        form.action_close()
        screen.last_note = form["note"] or None
        reject = partial(screen.service.inbox.reject, note=screen.last_note)
        changes = [
            screen.settling(row, partial(reject, row.id), lambda _: form.forget()) for row in rows
        ]
        screen.redraw()
        screen.console.actions.perform(*changes, says=f"Rejected {many}" if rows[1:] else None)

    many = counted(len(rows), "submission")
    lines = [f"“{row.title}”" for row in rows[:_TITLES_NAMED]]
    if rest := rows[_TITLES_NAMED:]:
        lines.append(f"and {len(rest)} more")
    if any(asks_removal(row) for row in rows):
        lines.append("Rejecting a flag or a removal request keeps its lesson live.")
    intro, draft = styled.prose("\n".join(lines)), f"reject {rows[0].id}"
    return Form(f"Reject {many}", [_NOTE], submit, verb="Reject", intro=intro, draft=draft)


def edit_then_approve(screen: "InboxScreen", row: Submission) -> Form:
    approval, target = screen.approval(row), screen.target(row)

    def submit(form: Form) -> None:
        changes = changes_in(form)
        if asks_removal(row) and changes is None:  # which would approve the removal
            form.tell("Nothing is corrected yet. Change the text, or cancel.", styled.WARN)
            return
        call = partial(approval, changes=changes)
        form.save(call, lambda _: screen.drop(row), partial(screen.seek, row.id))

    draft = f"edit {row.id}"
    if asks_removal(row):
        return Form("Correct the lesson", lesson_fields(target or row), submit, draft=draft)
    title = f"Edit · approval {plan(row, target)}"
    return Form(title, lesson_fields(row), submit, verb="Approve", draft=draft)


def filter_form(now: dict[str, str], apply: Callable[[dict[str, str]], None]) -> Form:
    fields = [
        Field("contains", "Text", now["contains"], "any"),
        Field("topic", "Topic", now["topic"], "any"),
        Field("author", "Author", now["author"], "anyone"),
        Field("status", "Status", now["status"], options=(*get_args(Status), "all")),
    ]

    def submit(form: Form) -> None:
        form.action_close()
        apply({field.name: form[field.name] for field in fields})

    return Form("Filter the inbox", fields, submit, verb="Filter")
