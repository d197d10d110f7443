"""The event log, and undo."""

from functools import partial
from typing import Annotated, Any

import typer

from console.cli.invocation import current, usage_error
from console.cli.outcomes import command_line, report
from console.cli.output import heading, say, table
from console.cli.parameters import Limit
from console.cli.parts import Column, Part, Toned
from console.cli.progress import progress
from console.cli.store import connect
from console.cli.wording import when
from console.service.models import Event, Undone
from console.service.paging import all_rows
from console.text import short_id, who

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
    group: Annotated[
        int | None, typer.Option(metavar="ID", help="Only the events of this group.")
    ] = None,
    limit: Limit = None,
) -> dict[str, Any]:
    """Show who did what, when and why, newest first.

    A large action, such as an import, is a group of events, and shows as one row. --json lists
    every event, with its group_id.

    Examples:
        lessondesk log --limit 20
        lessondesk log --lesson 3f2a9c1e --action vote
        lessondesk log --group 403
    """
    async with connect() as service:
        page = partial(
            service.log.page,
            actor=actor,
            action=action,
            lesson=lesson,
            group_id=group,
            grouped=not current().json,
        )
        events = await all_rows(page, limit, page_size=_PAGE)
    table(_COLUMNS, map(_row, events), "No events.")
    return {"events": events}


async def undo(
    event: Annotated[
        int | None,
        typer.Argument(metavar="EVENT", help="Its number in `lessondesk log`."),
    ] = None,
    group: Annotated[
        int | None, typer.Option(metavar="ID", help="A whole group, such as an import.")
    ] = None,
) -> Undone:
    """Undo an event or a group, by default your own latest action. A purge cannot be undone.

    Of a group, each lesson that has changed since stays as it is, and is listed.

    Examples:
        lessondesk undo
        lessondesk undo 412
        lessondesk undo --group 403
    """
    if event is not None and group is not None:
        raise usage_error("undo takes EVENT or --group, not both")
    async with connect() as service:
        if event is not None:
            reply = await service.log.undo(event)
        else:
            with progress() as tell:
                reply = await service.log.undo_group(group, partial(tell, "Undoing"))
    undone = reply.undone
    part = "part of " if reply.blocked else ""
    report(reply, f"Undid {part}{undone.name}: {undone.actor} {undone.summary}.", undoable=False)
    if reply.blocked:
        heading(reply.blocked_heading)
    for row in reply.blocked:
        say(
            Toned(f"{short_id(row.lesson_id)}  " if row.lesson_id else "", "name"),
            row.reason,
            indent=2,
        )
    if undone.group_id and not undone.group:
        rest = command_line(f"undo --group {undone.group_id}")
        say(Toned(f"That was one batch of a group. Undo all of it: {rest}", "faint"))
    return reply


def _row(event: Event) -> list[Part]:
    what = event.summary + (f": {event.note}" if event.note else "")
    caveat = f"undone by {event.undone_by}" if event.undone_by else event.caveat
    return [
        event.name.removeprefix("event "),
        when(event.created_at),
        who(event.actor, event.agent),
        Toned(f"{what} ({caveat})", "faint" if event.undone_by else "warning") if caveat else what,
    ]
