"""Reading a Team Brain project's tables, in one read-only snapshot, whatever its version."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from console.errors import LessondeskError
from console.service.transports.postgres import connection_error
from console.setup.owner import Connection

Row = dict[str, Any]


class Table(NamedTuple):
    """A table that lacks a `needed` column is skipped. A `wanted` column has a default."""

    needed: str
    wanted: str


_TABLES = {
    "teams": Table("id", "name"),
    "members": Table("id team_id display_name", "role api_key_hash created_at"),
    "initiatives": Table("id team_id jira_key", "title status jira_url meta created_at updated_at"),
    "captures": Table(
        "id initiative_id body",
        "author_member_id kind source_ref embedding deleted_at deleted_by_member_id"
        " created_at updated_at",
    ),
    "capture_revisions": Table(
        "capture_id initiative_id revision body", "kind author_member_id created_at"
    ),
    "memory_pending_submissions": Table(
        "id initiative_id body",
        "author_member_id kind source_ref target_capture_id conflict_reason match_metadata status"
        " created_at",
    ),
}
_ESSENTIAL = ("teams", "members", "initiatives", "captures")


class Source:
    def __init__(self, connection: Connection) -> None:
        self.missing: list[str] = []
        self._connection = connection
        self._columns = {table: self._readable_columns(table) for table in _TABLES}
        if not all(self._columns[table] for table in _ESSENTIAL):
            raise LessondeskError(
                "not_team_brain",
                f"That is not a Team Brain database: it has no {', no '.join(self.missing)}",
                "Give the connection URL of the project's own database.",
            )

    def rows(self, table: str, team: str | None = None) -> Iterator[Row]:
        """The table's rows as JSON, oldest first."""
        columns = self._columns[table]
        if not columns:
            return
        if team is None:
            of_team = "true"
        elif "team_id" in columns:
            of_team = "team_id = %(team)s"
        else:
            of_team = (
                "initiative_id in (select id from public.initiatives where team_id = %(team)s)"
            )
        query = sql.SQL(
            "select to_jsonb(t) from (select {} from public.{} where {} order by {}) t"
        ).format(
            sql.SQL(", ").join(map(sql.Identifier, columns)),
            sql.Identifier(table),
            sql.SQL(of_team),
            sql.Identifier("created_at" if "created_at" in columns else columns[0]),
        )
        with self._connection.cursor(name="team_brain") as cursor:
            yield from (row for (row,) in cursor.execute(query, {"team": team}))

    def _readable_columns(self, table: str) -> list[str]:
        found = self._connection.execute(
            """select attname from pg_attribute
               where attrelid = to_regclass(%s) and attnum > 0 and not attisdropped""",
            [f"public.{table}"],
        )
        present = {name for (name,) in found}
        needed, wanted = (names.split() for names in _TABLES[table])
        if not present:
            self.missing.append(f"table {table}")
        else:
            self.missing += [
                f"column {table}.{name}" for name in needed + wanted if name not in present
            ]
        return (
            [name for name in needed + wanted if name in present] if present >= set(needed) else []
        )


@contextmanager
def open_team_brain(url: str) -> Iterator[Source]:
    try:
        connection = psycopg.connect(
            url, connect_timeout=10, client_encoding="utf8", prepare_threshold=None
        )
    except psycopg.ProgrammingError:
        # libpq's own message quotes the URL, password and all.
        raise LessondeskError(
            "invalid",
            "That is not a Postgres URL",
            "Write it as postgresql://USER:PASSWORD@HOST/DATABASE.",
        ) from None
    except psycopg.Error as error:
        cause = connection_error(error).message.partition(": ")[2]
        raise LessondeskError(
            "unavailable", f"Cannot reach the Team Brain database: {cause}"
        ) from None
    with connection:
        connection.read_only = True
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        # If row security would hide some rows from this role, fail instead of copying only a part.
        connection.execute("set local row_security = off")
        yield Source(connection)
