"""The real command on a real pseudo-terminal."""

import os
import re
import signal
import termios

import pytest

from tests.support.console import UPLOADS, queued
from tests.support.terminal import console


@pytest.fixture(autouse=True)
async def one_row(admin):
    await queued(admin, UPLOADS)


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGTERM, b"\x03"])
def test_any_ending_leaves_the_terminal_as_it_was(team, ending):
    with console(team.environment()) as terminal:
        if isinstance(ending, bytes):
            os.write(terminal.master, ending)
        else:
            terminal.process.send_signal(ending)
        terminal.until(lambda: terminal.process.poll() is not None and not terminal.read(0))
        assert terminal.process.returncode == 0
        assert termios.tcgetattr(terminal.slave) == terminal.modes
        assert b"\x1b[?1049l" in terminal.output and b"\x1b[?25h" in terminal.output


def test_the_console_ends_when_its_terminal_is_gone(team):
    with console(team.environment()) as terminal:
        terminal.hang_up()
        assert terminal.process.wait(20) is not None


def test_with_no_color_none_is_sent_and_an_idle_console_sends_nothing(team):
    with console(team.environment() | {"NO_COLOR": "1"}) as terminal:
        terminal.until(lambda: not terminal.read(2.2))  # two pulses in silence
        assert not re.search(rb"\x1b\[(\d+;)*([349][0-8]|10[0-7])(;\d+)*m", terminal.output)
