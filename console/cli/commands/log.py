"""The event log, and undo."""

from functools import partial
from typing import Annotated, Any

import typer

from console.cli.outcomes import report
from console.cli.output import table
from console.cli.parameters import Limit
from console.cli.parts import Column, Part, Toned
from console.cli.store import connect
from console.cli.wording import when
from console.service.models import Event, Undone
from console.service.paging import all_rows

_COLUMNS = (
    Column("Event", right=True, tone="name"),
    Column("When", right=True, tone="faint"),
    Column("Who"),
    Column("What", wide=True, wrap=True),
)
_PAGE = 1000


async def log(
    lesson: Annotated[
        str | None, typer.Option("--lesson", metavar="LESSON", help="Only what changed this one.")
    ] = None,
    actor: Annotated[str | None, typer.Option(metavar="NAME", help="Only this member's.")] = None,
    action: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as vote, remove or approve.")
    ] = None,
    limit: Limit = None,
) -> dict[str, Any]:
    """Show who did what, when and why, newest first.

    Examples:
        lessondesk log --limit 20
        lessondesk log --lesson 3f2a9c1e --action vote
    """
    async with connect() as service:
        page = partial(service.log.page, actor=actor, action=action, lesson=lesson)
        events = await all_rows(page, limit, page_size=_PAGE)
    table(_COLUMNS, map(_row, events), "No events.")
    return {"events": events}


async def undo(
    event: Annotated[
        int | None,
        typer.Argument(metavar="EVENT", help="Its number in `lessondesk log`."),
    ] = None,
) -> Undone:
    """Undo an event, by default your own latest action. Anything but a purge can be undone.

    Examples:
        lessondesk undo
        lessondesk undo 412
    """
    async with connect() as service:
        reply = await service.log.undo(event)
    undone = reply.undone
    report(reply, f"Undid event {undone.id}: {undone.actor} {undone.summary}.", undoable=False)
    return reply


def _row(event: Event) -> list[Part]:
    what = event.summary + (f": {event.note}" if event.note else "")
    return [
        str(event.id),
        when(event.created_at),
        event.actor + (f" ({event.agent})" if event.agent else ""),
        Toned(f"{what} (undone by {event.undone_by})", "faint") if event.undone_by else what,
    ]
