"""Ends the process on a hang-up or SIGTERM, after a bounded wait for the changes under way."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress

from console.tui import terminal
from console.tui.frame import Frame

SAVING_SECONDS = 8.0
"""How long the store gets to confirm the changes under way."""
_CLOSING_SECONDS = 1.5
_LOOK_SECONDS = 0.25
# A key that was pressed just before the hang-up may still be in the thread that reads the keys.
_LAST_KEY_SECONDS = 0.05


class Ending:
    def __init__(self, app: Frame) -> None:
        self._app = app
        self._loop = asyncio.get_running_loop()
        self._asked = asyncio.Event()
        self._forced = False
        self._unconfirmed = 0
        # Not the loop's own handlers, which never run while a frozen terminal blocks the loop.
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, self._ask)
        self._loop.add_signal_handler(signal.SIGINT, app.call_later, app.action_quit)

    async def run(self) -> None:
        """Run the console until it quits or is ended."""
        watching = asyncio.create_task(self._watch())
        await self._app.run_async()
        if not self._unconfirmed:
            await self._app.actions.finish()
        watching.cancel()
        if self._forced:
            self._exit_after(_CLOSING_SECONDS)
        if self._unconfirmed:
            # Told here, because closing a store that hangs may never come back to the caller.
            told = f"The store did not confirm {self._unconfirmed} of your last changes in time."
            print(f"{told} The Log shows what was saved.", file=sys.stderr, flush=True)
            raise SystemExit(1)

    def _ask(self, *_: object) -> None:
        if not self._forced:
            self._forced = True
            if terminal.is_the_shells():
                terminal.let_go()
            self._exit_after(SAVING_SECONDS + 2 * _CLOSING_SECONDS)
            with suppress(RuntimeError):  # the loop has already closed
                self._loop.call_soon_threadsafe(self._asked.set)

    async def _watch(self) -> None:
        # A terminal can go without a signal, as under `setsid` or a shell that passes none on.
        while not (self._asked.is_set() or terminal.is_gone()):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._asked.wait(), _LOOK_SECONDS)
        self._ask()
        await asyncio.sleep(_LAST_KEY_SECONDS)
        self._app.call_later(self._app.action_quit)  # in line behind the keys
        if terminal.is_gone():
            terminal.let_go()
        await asyncio.sleep(SAVING_SECONDS)
        self._unconfirmed = self._app.actions.under_way
        self._app.exit()

    def _exit_after(self, seconds: float) -> None:
        """The last resort, for a store, a terminal or a thread that holds up the usual way out."""

        def leave() -> None:
            os._exit(1 if self._unconfirmed or self._app.actions.under_way else 0)

        timer = threading.Timer(seconds, leave)
        timer.daemon = True
        timer.start()
