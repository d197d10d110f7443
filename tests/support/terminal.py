"""The console on a real pseudo-terminal."""

import os
import pty
import select
import signal
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress


class Terminal:
    def __init__(self, environment, command):
        self.master, self.slave = pty.openpty()
        termios.tcsetwinsize(self.slave, (24, 80))
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        self.process = subprocess.Popen(
            command,
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=os.environ | {"TERM": "xterm-256color"} | environment,
            start_new_session=True,
        )

    def read(self, seconds):
        ready = select.select([self.master], [], [], seconds)[0]
        self.output += (data := os.read(self.master, 65536) if ready else b"")
        return data

    def press(self, key, until_shown):
        self.output = b""
        os.write(self.master, key.encode())
        self.until(lambda: until_shown.encode() in self.output)

    def hang_up(self, *, signalled=True):
        os.close(self.master)
        self.master = -1
        if signalled:
            self.process.send_signal(signal.SIGHUP)

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.output[-2000:]
            self.read(0.05)


@contextmanager
def console(environment, command=(sys.executable, "-m", "console")):
    terminal = Terminal(environment, command)
    try:
        terminal.until(lambda: b"Approve" in terminal.output)
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        for end in (terminal.master, terminal.slave):
            with suppress(OSError):
                os.close(end)
