"""The store's database within its server: making it, dumping it, and loading a dump."""

import os
import subprocess
from pathlib import Path

import psycopg
from psycopg import sql

from console.embedded.server import SUPERUSER
from console.embedded.store import CLIENT, DATABASE, OWNER, EmbeddedStore
from console.errors import LessondeskError


def create_database(store: EmbeddedStore, name: str = DATABASE) -> None:
    """Its owner is no superuser, as on Supabase, so the RPCs run with no more than they need."""
    with _as_superuser(store, "postgres") as server:
        if not server.execute("select from pg_roles where rolname = %s", [OWNER]).rowcount:
            server.execute(
                sql.SQL("""
                create role {owner} login password {password};
                create role {client} login connection limit 80;
                alter role {client} set statement_timeout = '3s';
                alter role {client} set idle_in_transaction_session_timeout = '3s';
                """).format(
                    owner=sql.Identifier(OWNER),
                    client=sql.Identifier(CLIENT),
                    password=store.password,
                )
            )
        if not server.execute("select from pg_database where datname = %s", [name]).rowcount:
            server.execute(_naming("create database {} owner {}", name, OWNER))
    with _as_superuser(store, name) as database:
        database.execute(_naming("revoke temporary on database {} from public", name))
        database.execute(_naming("create schema if not exists extensions authorization {}", OWNER))
        database.execute("create extension if not exists vector with schema extensions")
        database.execute("create extension if not exists pg_trgm with schema extensions")


def drop_database(store: EmbeddedStore, name: str) -> None:
    with _as_superuser(store, "postgres") as server:
        server.execute(_naming("drop database if exists {} with (force)", name))


def allow_connections(store: EmbeddedStore) -> None:
    """An interrupted restore by release 1.0.0 leaves the database with a connection limit of 0."""
    with _as_superuser(store, "postgres") as server:
        closed = "select from pg_database where datname = %s and datconnlimit = 0"
        if server.execute(closed, [DATABASE]).rowcount:
            server.execute(_naming("alter database {} connection limit -1", DATABASE))


def swap_in(store: EmbeddedStore, name: str) -> None:
    """Make this database the store, in one transaction, and drop the one that was."""
    outgoing = f"{DATABASE}_outgoing"
    drop_database(store, outgoing)
    with _as_superuser(store, "postgres") as server:
        server.execute(_naming("alter database {} connection limit 0", DATABASE))
        try:
            server.execute(
                "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = %s",
                [DATABASE],
            )
            with server.transaction():
                server.execute(_naming("alter database {} rename to {}", DATABASE, outgoing))
                server.execute(_naming("alter database {} rename to {}", name, DATABASE))
        finally:
            server.execute(_naming("alter database {} connection limit -1", DATABASE))
    drop_database(store, outgoing)


def dump(store: EmbeddedStore, file: Path) -> None:
    """The file appears only once it is whole, and only its owner can read it."""
    partial = file.with_name(f".{file.name}.partial")
    try:
        partial.touch(mode=0o600)
        _run(
            store, "pg_dump", DATABASE, "--format=custom", "--schema=lessondesk", "--file", partial
        )
        partial.replace(file)
    except OSError as error:
        raise LessondeskError("bad_file", f"Cannot write {file}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def load(store: EmbeddedStore, file: Path, name: str) -> None:
    _run(
        store, "pg_restore", name, "--no-owner", "--no-acl", "--single-transaction", file.absolute()
    )


def _run(store: EmbeddedStore, program: str, database: str, *arguments: str | Path) -> None:
    finished = subprocess.run(
        [store.server().program(program), "--dbname", database, *arguments],
        env={
            "PATH": os.defpath,
            "PGHOST": str(store.sockets),
            "PGUSER": OWNER,
            "PGPASSWORD": store.password,
        },
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if finished.returncode != 0:
        cause = next(iter(finished.stderr.splitlines()), program).rpartition("error: ")[2]
        raise LessondeskError("bad_file", f"{program} failed: {cause}", "The store is unchanged.")


def _as_superuser(store: EmbeddedStore, database: str) -> psycopg.Connection[tuple[object, ...]]:
    return psycopg.connect(store.owner_url(SUPERUSER, database), autocommit=True)


def _naming(statement: str, *names: str) -> sql.Composed:
    return sql.SQL(statement).format(*map(sql.Identifier, names))
