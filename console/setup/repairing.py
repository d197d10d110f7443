"""The transport to an embedded store, which repairs what a restore by release 1.0.0 leaves.

That restore can put an older schema in the store, and if it is interrupted it can leave the
database closed. The store's folder shows neither, so they are noticed in the store's answers.
"""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from console.embedded.store import Say
from console.errors import LessondeskError
from console.schema import SCHEMA_VERSION
from console.service.transports.base import Transport

_REPORT_THE_VERSION = ("tb_whoami", "get_pulse")
_CLOSED = "too many connections for database"


class RepairingTransport:
    def __init__(self, inner: Transport, repair: Callable[[Say], None], say: Say) -> None:
        self._inner = inner
        self._repair = repair
        self._say = say

    async def call(self, rpc: str, parameters: Mapping[str, Any]) -> Any:
        try:
            reply = await self._inner.call(rpc, parameters)
            if rpc not in _REPORT_THE_VERSION or reply.get("store_version", 1) >= SCHEMA_VERSION:
                return reply
        except LessondeskError as error:
            if error.code != "schema_missing" and _CLOSED not in error.message:
                raise
        loop = asyncio.get_running_loop()

        def say(message: str) -> None:
            # The console can show a notice only from the thread of its event loop.
            loop.call_soon_threadsafe(self._say, message)

        await asyncio.to_thread(self._repair, say)
        return await self._inner.call(rpc, parameters)

    async def close(self) -> None:
        await self._inner.close()
