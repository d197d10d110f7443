"""`login` saves your key, and `whoami` shows whose key is in use."""

import os
from typing import Annotated, Any

import typer

from console.cli.asking import secret
from console.cli.invocation import settings, usage_error
from console.cli.output import facts, notice, say
from console.cli.store import connect
from console.setup.login import log_in

_VARIABLES_THAT_OVERRIDE_LOGIN = ("API_KEY", "BACKEND")


async def login(
    misplaced: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
) -> dict[str, Any]:
    """Check a join code or a key against its store, and save it where only you can read it.

    It is read from a hidden prompt or from stdin, never from an argument. A join code carries the
    store's address; a bare key is for the store that your settings name.

    Examples:
        lessondesk login
        lessondesk login < join-code.txt
    """
    if misplaced not in (None, ["-"]):
        raise usage_error(
            "login takes no argument, since other users can see a command's arguments",
            "Run it alone and paste at the prompt, or pipe the code in.",
        )
    if (given := settings()).demo:
        raise usage_error("The demo needs no login", "Leave out --demo.")
    identity, path = await log_in(given, secret("Join code or key: "), notice)
    say(f"Logged in to {identity.team_name} as {identity.display_name} ({identity.role}).")
    say(f"Saved in {path}, which only you can read.")
    for name in _VARIABLES_THAT_OVERRIDE_LOGIN:
        if os.environ.get(f"LESSONDESK_{name}"):
            notice(f"LESSONDESK_{name} is set, and overrides what was saved.")
    return dict(identity) | {"config_file": path}


async def whoami() -> dict[str, Any]:
    """Show whose key is in use, with which role, in which team and store.

    Examples:
        lessondesk whoami
    """
    async with connect() as service:
        identity = await service.session.identity()
    facts(
        [
            ("Name", identity.display_name),
            ("Agent", identity.agent),
            ("Role", identity.role + (", read-only" if service.settings.read_only else "")),
            ("Team", identity.team_name),
            ("Store", service.store),
        ]
    )
    return dict(identity) | {"backend": service.settings.store_backend, "store": service.store}
