"""Backing up the embedded store, and restoring it."""

from datetime import UTC, datetime
from pathlib import Path

from console.embedded import database
from console.embedded.store import EmbeddedStore
from console.errors import LessondeskError
from console.service.keys import key_hash, new_key
from console.setup.first_run import login_name
from console.setup.owner import (
    Connection,
    connect_as_owner,
    in_schema,
    key_works,
    migrate,
    stored_version,
)

_INCOMING = "lessondesk_incoming"


def restore(store: EmbeddedStore, file: Path) -> Path:
    """Replace the store with a backup, and return the backup made of what it held until now.

    The dump is loaded and migrated beside the store, which is untouched if any of that fails.
    """
    with store.locked():
        database.drop_database(store, _INCOMING)
        database.create_database(store, _INCOMING)
        try:
            database.load(store, file, _INCOMING)
            with connect_as_owner(store.owner_url(database=_INCOMING)) as owner:
                if not stored_version(owner):
                    raise LessondeskError(
                        "bad_file", f"{file} is not a backup of a Lessondesk store"
                    )
                migrate(owner)
                owner.execute("analyze")
                api_key = _key_for_restored(store, owner)
            previous = store.folder / f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S}.dump"
            database.dump(store, previous)
            database.swap_in(store, _INCOMING)
            store.keep_admin_key(api_key)
        finally:
            database.drop_database(store, _INCOMING)
    return previous


def _key_for_restored(store: EmbeddedStore, owner: Connection) -> str:
    """The local key if the backup knows it. Else an admin gets one more, and keeps their others."""
    local = store.admin_key() if store.key_file.exists() else ""
    if key_works(owner, local):
        return local
    with in_schema(owner):
        owner.execute(
            """insert into keys (team_id, member_id, hash)
               select team_id, id, %s from members where role = 'admin' and not revoked
               order by name = %s desc, created_at limit 1""",
            [key_hash(api_key := new_key()), login_name()],
        )
    return api_key
