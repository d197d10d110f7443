"""The RPCs over psycopg, for the embedded store and for any other Postgres."""

import asyncio
import json
from collections.abc import Callable, Mapping
from typing import Any

import psycopg
from psycopg import sql

from console.errors import LessondeskError, UnavailableError
from console.service.transports.base import CALL_TIMEOUT_SECONDS, database_error

Connection = psycopg.AsyncConnection[tuple[Any, ...]]

_MOST_CONNECTIONS = 4
_SOCKET_TROUBLE = {
    "No such file or directory": ("it is not running", "Its owner runs `lessondesk db start`."),
    "Permission denied": ("it is not shared", "Its owner runs `lessondesk db start --share`."),
}


class PostgresTransport:
    """Keeps a few connections, so that a slow call does not hold up a quick one.

    `revive` is given the chance to bring the server back when it cannot be reached.
    """

    def __init__(self, url: str, revive: Callable[[], None] | None = None) -> None:
        self._url = url
        self._revive = revive
        self._idle: list[Connection] = []
        self._room = asyncio.Semaphore(_MOST_CONNECTIONS)

    async def call(self, rpc: str, parameters: Mapping[str, Any]) -> Any:
        # Every value is bound: other users of a shared server can read a statement's text.
        statement = sql.SQL("select public.{}({})").format(
            sql.Identifier(rpc),
            sql.SQL(", ").join(sql.SQL("{} => %s").format(sql.Identifier(p)) for p in parameters),
        )
        values = [_as_text(value) for value in parameters.values()]
        async with self._room:
            connection = self._idle.pop() if self._idle else await self._connect()
            try:
                async with asyncio.timeout(CALL_TIMEOUT_SECONDS):
                    cursor = await connection.execute(statement, values, prepare=False)
                    return (await cursor.fetchall())[0][0]
            except TimeoutError:
                raise UnavailableError("The store did not answer in time") from None
            except psycopg.Error as error:
                raise translated(error) from None
            finally:
                await self._release(connection)

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().close()

    async def _connect(self) -> Connection:
        try:
            return await Connection.connect(
                self._url, autocommit=True, connect_timeout=5, client_encoding="utf8"
            )
        except psycopg.Error as error:
            if self._revive:
                await asyncio.to_thread(self._revive)
            raise connection_error(error) from None

    async def _release(self, connection: Connection) -> None:
        if connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE:
            self._idle.append(connection)
            return
        if connection.broken:  # the others went with it
            await self.close()
        await connection.close()


def connection_error(error: psycopg.Error) -> LessondeskError:
    if isinstance(error, psycopg.ProgrammingError):
        # libpq's own message quotes the URL, password and all.
        return LessondeskError(
            "bad_setting",
            "database_url is not a Postgres URL",
            "Write it as postgresql://USER@HOST:PORT/DATABASE.",
        )
    cause = " ".join(str(error).splitlines()[0].rpartition("failed: ")[2].split())
    if cause in _SOCKET_TROUBLE:
        cause, mend = _SOCKET_TROUBLE[cause]
        return UnavailableError(f"Cannot reach the store: {cause}", mend)
    return UnavailableError(f"Cannot reach the store: {cause}")


def _as_text(value: Any) -> str | None:
    """Sent without a type, so that Postgres reads it as the parameter's own, as PostgREST does."""
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def translated(error: psycopg.Error) -> LessondeskError:
    if isinstance(error, psycopg.DataError) and error.sqlstate is None:
        return LessondeskError("invalid", str(error))
    if error.sqlstate is None:
        return UnavailableError("The connection to the store was lost")
    report = error.diag
    return database_error(
        error.sqlstate, report.message_primary or "", report.message_detail, report.message_hint
    )
