"""What comes before an embedded store's upgrade: reading its version, and backing it up."""

from dataclasses import replace

from console.config import Settings
from console.embedded.database import allow_connections, dump
from console.embedded.store import EmbeddedStore, Say
from console.errors import LessondeskError
from console.schema import SCHEMA_VERSION, older_store_error
from console.setup.owner import connect_as_owner, stored_version


def read_version(store: EmbeddedStore) -> int:
    """The database's schema version. schema.json is corrected if it says another.

    The two differ after an interrupted upgrade, and after a restore by release 1.0.0.
    """
    allow_connections(store)
    with connect_as_owner(store.owner_url()) as owner:
        # The server goes on with the install of a command that was killed, so wait for that.
        owner.execute("select pg_advisory_xact_lock(hashtext('lessondesk install'))")
        version = stored_version(owner)
    if version != (installed := store.installed()).version:
        store.record(replace(installed, version=version, digest=""))
    return version


def back_up(store: EmbeddedStore, say: Say) -> None:
    """A second try replaces the first one's backup, since older clients may have written since."""
    say(f"Backing up the store, to upgrade it to schema version {SCHEMA_VERSION}…")
    installed = store.installed()
    name = installed.backup or store.new_backup_file("upgrade").name
    store.record(replace(installed, backup=name))
    try:
        dump(store, store.folder / name)
    except LessondeskError as error:
        raise LessondeskError(
            error.code,
            f"The store was not upgraded, because its backup failed: {error.message}",
            "Run `lessondesk doctor`.",
        ) from None


def not_upgraded_error(version: int, settings: Settings) -> LessondeskError:
    error = older_store_error(version)
    command = "lessondesk --demo db migrate" if settings.demo else "lessondesk db migrate"
    error.hint = f"Run `{command}`{' without read-only mode' if settings.read_only else ''}."
    return error
