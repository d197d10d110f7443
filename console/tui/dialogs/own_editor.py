"""Gives the terminal to the user's own editor."""

import asyncio
import os
import shlex
import signal
from pathlib import Path

from textual.app import App

# The terminal sends these to the console too. Ctrl-C is meant for the editor, and Ctrl-Z for both.
_MEANWHILE = {signal.SIGINT: signal.SIG_IGN, signal.SIGTSTP: signal.SIG_DFL}


async def run_editor(app: App[None], path: Path) -> str | None:
    """Return what went wrong, if anything did."""
    command = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    # The console goes on polling the store meanwhile. The batch keeps it from drawing.
    with app.batch_update(), app.suspend():
        try:
            status = await _run([*shlex.split(command), str(path)])
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            return f"Cannot start the editor “{command}”: {cause}. Set $VISUAL or $EDITOR."
    if status < 0:
        return f"The editor was killed by signal {-status}."
    return f"The editor ended with status {status}." if status else None


async def _run(command: list[str]) -> int:
    editor = await asyncio.create_subprocess_exec(*command)
    before = {number: signal.signal(number, handler) for number, handler in _MEANWHILE.items()}
    try:
        return await editor.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
