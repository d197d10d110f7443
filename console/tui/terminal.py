"""Textual's terminal driver, made to outlive its terminal and to redraw after any suspension."""

import os
from contextlib import suppress
from typing import IO, Any

from textual.drivers.linux_driver import LinuxDriver


class _Output:
    """Ignores a terminal that is gone.

    An error would end Textual's writing thread, and the console would then wait for it for ever.
    """

    def __init__(self, file: IO[str]) -> None:
        self._file = file

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()


class TerminalDriver(LinuxDriver):
    _file: Any

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file = _Output(self._file)

    def run_input_thread(self) -> None:
        with suppress(OSError):  # the terminal is gone, which `ending.py` sees too
            super().run_input_thread()

    def _sigcont_application(self, *arguments: object) -> None:
        # SIGSTOP gives no chance to leave the screen. Starting on top of it would read the keys
        # with two threads, and forget the terminal's first modes.
        if self._auto_restart and not self._must_signal_resume:
            self._must_signal_resume = True
            self.suspend_application_mode()
        super()._sigcont_application(*arguments)


def is_gone() -> bool:
    return not os.isatty(0)


def is_the_shells() -> bool:
    """Whether the console is suspended or in the background."""
    try:
        return os.tcgetpgrp(0) != os.getpgrp()
    except OSError:  # no shell controls this terminal
        return False


def let_go() -> None:
    """Reading a terminal that is gone would spin, and using the shell's would stop the process."""
    silent, _kept_open = os.pipe()
    os.set_blocking(silent, False)  # the reading thread may be about to read
    os.dup2(silent, 0)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
