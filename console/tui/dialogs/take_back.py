"""Undo and redo of what the store names, with a question first where a slip would go unnoticed."""

from collections.abc import Callable
from functools import partial

from console.service.models import Event
from console.text import ago, local_time, who
from console.tui import styled_text as styled
from console.tui.dialogs.notice import Answer, Notice
from console.tui.frame import Frame

_LARGE_GROUP = 10


def take_back_latest(console: Frame, *, redo: bool) -> None:
    """For `u` and ctrl+r, once this console has nothing of its own left to take back."""

    async def find() -> None:
        event = await console.service.log.preview_undo(redo=redo)
        _ask(console, event, "Your latest undo" if redo else "Your latest action")

    console.actions.after_changes(find)


def take_back_shown(console: Frame, event: Event) -> None:
    """Take back a row of the Log. Only a large group asks first."""
    if event.group and event.group.lessons > _LARGE_GROUP:
        _ask(console, event, "A large action")
    else:
        console.actions.take_back(event)


def undo_decision(console: Frame, submission_id: str, undone: Callable[[], None]) -> None:
    """Put a decided row back in the inbox. It asks if the same event did more than decide it."""

    async def find() -> None:
        event = await console.service.log.preview_undo(submission=submission_id)
        if event.submission_id == submission_id:
            console.actions.take_back(event, undone)
        else:
            _ask(console, event, "What decided this row", undone)

    console.actions.after_changes(find)


def undo_latest_change(console: Frame, lesson_id: str) -> None:
    """A lesson's story shows many changes, so this always asks, and names the one."""

    async def find() -> None:
        event = await console.service.log.preview_undo(lesson=lesson_id)
        _ask(console, event, "This lesson's latest change")

    console.actions.after_changes(find)


def _ask(
    console: Frame, event: Event, heading: str, undone: Callable[[], None] = lambda: None
) -> None:
    # A held key asks many times, and one question is enough.
    if len(console.screen_stack) > 1:
        return
    verb = "redo" if event.action == "undo" else "undo"

    def lay_out(width: int) -> styled.Lines:
        told = styled.line(f"{who(event.actor, event.agent)} {event.summary}", styled.STRONG)
        when = f"{ago(event.created_at)}, {local_time(event.created_at)}"
        return [
            styled.line(f"{heading}, {event.name}:", styled.MUTED),
            *styled.wrap(told, width),
            *styled.facts([("When", when), ("Why", event.note)], width),
        ]

    answer = Answer("y", verb, partial(console.actions.take_back, event, undone))
    console.push_screen(Notice(f"{verb.title()} this?", lay_out, [answer]))
