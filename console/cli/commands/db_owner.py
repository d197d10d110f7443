"""Commands for the database's owner, who needs `database_url` and no key."""

import sys
from typing import Annotated, Any

import typer

from console.cli.invocation import current, settings
from console.cli.output import notice, say
from console.cli.show_key import show_key
from console.cli.store import as_owner, owns_embedded_store, refuse_if_read_only
from console.errors import LessondeskError
from console.schema import SCHEMA_VERSION, install_script
from console.service.keys import Address
from console.setup import owner as owning
from console.setup.connect import embedded_store, remote_address
from console.setup.first_run import login_name
from console.setup.login import keep_own_key
from console.setup.upgrade import read_version


def migrate() -> dict[str, Any]:
    """Install the schema in the database at database_url, or upgrade it: all of it or none.

    The URL is the owner's, who need not be a superuser. The embedded store upgrades itself.

    Examples:
        LESSONDESK_DATABASE_URL="$OWNER_URL" lessondesk db migrate
    """
    refuse_if_read_only()
    embedded_before = _embedded_version()  # connecting upgrades the embedded store
    with as_owner() as owner:
        before = embedded_before or owning.stored_version(owner)
        owning.migrate(owner)
        has_team = owning.has_team(owner)
    if before == SCHEMA_VERSION:
        say(f"The schema is at version {SCHEMA_VERSION}; its functions were installed afresh.")
    elif before:
        say(f"Upgraded the schema from version {before} to {SCHEMA_VERSION}.")
    else:
        say(f"Installed the schema, version {SCHEMA_VERSION}.")
    if not has_team:
        say("Next: `lessondesk db create-team NAME`.")
    return {"schema_version": SCHEMA_VERSION, "previous_version": before}


def sql() -> dict[str, Any]:
    """Print what `db migrate` runs, to read it or to paste it into Supabase's SQL editor.

    Examples:
        lessondesk db sql > lessondesk.sql
    """
    script = install_script()
    if not current().json:
        sys.stdout.buffer.write(script.encode())  # our own text, of which no byte may change
    return {"schema_version": SCHEMA_VERSION, "sql": script}


def create_team(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The team's name.")],
    admin: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its first admin; by default your user name.")
    ] = None,
) -> dict[str, Any]:
    """Make a team, and print its first admin's key, once.

    With supabase_url and supabase_key set it prints a join code too.

    Examples:
        lessondesk db create-team 'Platform team' --admin lead
    """
    with as_owner() as owner:
        _require_schema(owner)
        made = owning.create_team(owner, name, admin or login_name())
    say(f"Made the team {name}, with {made.display_name} as its admin.")
    reply = show_key(made, _address_for_members())
    say("Next: `lessondesk login`, then `lessondesk doctor`.")
    return reply


def rekey(
    admin: Annotated[
        str | None, typer.Argument(metavar="ADMIN", help="Whose, if there are several admins.")
    ] = None,
    team: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their team's name or id, if need be.")
    ] = None,
) -> dict[str, Any]:
    """Give an admin who lost their key a new one. The old one stops working.

    On the embedded store the new key is also kept for you, unless you name another admin.

    Examples:
        lessondesk db rekey
        lessondesk db rekey lead --team 'Platform team'
    """
    with as_owner() as owner:
        _require_schema(owner)
        made = owning.rekey_admin(owner, admin, team)
        say(f"{made.display_name} has a new key, and the old one no longer works.")
        reply = show_key(made, _address_for_members())
        if owns_embedded_store():
            _keep_if_own(owner, made.api_key, is_only_admin=admin is None)
    return reply


def _embedded_version() -> int | None:
    store = embedded_store(settings())
    if not (owns_embedded_store() and store.exists and store.key_file.exists()):
        return None
    with store.running(notice):
        return read_version(store)


def _require_schema(owner: owning.Connection) -> None:
    if not owning.stored_version(owner):
        raise LessondeskError(
            "schema_missing", "This database has no schema yet", "Run `lessondesk db migrate`."
        )


def _address_for_members() -> Address | None:
    """Never the owner's own URL."""
    given = settings()
    if owns_embedded_store():
        return Address(backend="postgres", database_url=embedded_store(given).client_url)
    if given.supabase_url and given.supabase_key:
        return remote_address(given.model_copy(update={"backend": "supabase"}))
    return None


def _keep_if_own(owner: owning.Connection, api_key: str, *, is_only_admin: bool) -> None:
    """Giving a colleague a new key must not turn this user into that colleague."""
    given = settings()
    store = embedded_store(given)
    stored = store.admin_key() if store.key_file.exists() else ""
    in_use = given.api_key.get_secret_value() if given.api_key and not given.demo else stored
    if not owning.key_works(owner, stored):
        store.keep_admin_key(api_key)
    if is_only_admin or not owning.key_works(owner, in_use):
        say(keep_own_key(given, api_key))
