"""Putting another database in the store's place while clients are connected.

Only locks keep the clients out, and locks end with their connection. So whichever process is
killed, nothing stays closed.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from console.embedded.database import Connection, as_superuser, drop_database, with_names
from console.embedded.store import DATABASE, EmbeddedStore

INCOMING = "lessondesk_incoming"
_OUTGOING = "lessondesk_outgoing"

_OTHER_CLIENTS = """
    from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"""
_HOLDS_DATABASE_LOCK = """
    select from pg_locks
    where pid = %s and classid = 'pg_database'::regclass and mode = 'AccessExclusiveLock'
      and granted"""


@contextmanager
def writes_blocked(store: EmbeddedStore) -> Iterator[Connection]:
    """Gives the connection that blocks them. Reads go on, so a backup can be made."""
    with as_superuser(store, DATABASE) as blocker:
        # A client that left a transaction open would keep the lock from us for ever.
        blocker.execute(f"select pg_terminate_backend(pid) {_OTHER_CLIENTS} and state <> 'idle'")
        blocker.execute("begin")
        # Every write first locks its team's row.
        blocker.execute("lock table lessondesk.teams in exclusive mode")
        yield blocker


def swap_in(store: EmbeddedStore, blocker: Connection) -> None:
    """Make the incoming database the store, in one transaction, with no write in between.

    A rename first locks new connections out, and then waits for the open ones to end. So the
    blocker can leave last, once the rename has its lock and the waiting writers are gone.
    """
    with (
        as_superuser(store, "postgres") as server,
        server.transaction(),
        ThreadPoolExecutor(1) as thread,
    ):
        pid, rename = server.info.backend_pid, "alter database {} rename to {}"
        renaming = thread.submit(server.execute, with_names(rename, DATABASE, _OUTGOING))
        while not (renaming.done() or blocker.execute(_HOLDS_DATABASE_LOCK, [pid]).rowcount):
            time.sleep(0.01)
        while not renaming.done() and _disconnect_others(blocker):
            time.sleep(0.01)
        blocker.close()
        renaming.result()
        server.execute(with_names(rename, INCOMING, DATABASE))


def drop_leftovers(store: EmbeddedStore) -> None:
    drop_database(store, INCOMING)
    drop_database(store, _OUTGOING)


def _disconnect_others(blocker: Connection) -> bool:
    """False once there are none."""
    blocker.execute("select pg_stat_clear_snapshot()")  # or a transaction sees one list throughout
    return bool(blocker.execute(f"select pg_terminate_backend(pid) {_OTHER_CLIENTS}").rowcount)
