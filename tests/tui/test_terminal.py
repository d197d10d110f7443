"""The real command on a real pseudo-terminal."""

import os
import re
import shlex
import signal
import sys
import termios
import threading
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from tests.support.console import UPLOADS, queued
from tests.support.postgrest import wait_for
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


@pytest.mark.parametrize("stop", [b"\x1a", signal.SIGSTOP])
def test_a_suspended_console_redraws_when_it_is_back(team, stop):
    with console(team.environment()) as terminal:
        terminal.until(lambda: not terminal.read(0.3))
        process = psutil.Process(terminal.process.pid)
        if isinstance(stop, bytes):
            os.write(terminal.master, stop)
        else:
            process.send_signal(stop)
        terminal.until(lambda: process.status() == psutil.STATUS_STOPPED and not terminal.read(0))
        termios.tcsetattr(terminal.slave, termios.TCSANOW, terminal.modes)  # as a shell does
        terminal.output = b""
        process.resume()
        parts = (b"Inbox", b"public gateway", b"Approve")
        terminal.until(lambda: all(part in terminal.output for part in parts))
        terminal.press("q", "\x1b[?1049l")
        assert terminal.process.wait(20) == 0
        assert termios.tcgetattr(terminal.slave) == terminal.modes


def test_a_suspended_console_can_be_ended_from_its_shell(team):
    job = shlex.join([sys.executable, "-m", "console"])
    script = 'exec bash --norc -ic "$1" <>$(tty) >&0 2>&0'
    shell = ["bash", "-c", script, "-", f"{job}; kill %1; echo told; read"]
    with console(team.environment(), shell) as terminal:
        [process] = psutil.Process(terminal.process.pid).children()
        try:
            terminal.press("\x1a", "told")
            terminal.until(lambda: not process.is_running())
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.mark.parametrize("backend", ["supabase"])
class TestWithAFaultyStore:
    @pytest.fixture
    def approval(self, gateway):
        """An approval sets `sent`, and waits for `answer`."""
        approval = SimpleNamespace(sent=threading.Event(), answer=threading.Event())

        def hold(rpc):
            if rpc == "approve_pending_memory":
                approval.sent.set()
                approval.answer.wait(30)

        gateway.fault = hold
        yield approval
        approval.answer.set()

    @pytest.mark.parametrize("ending", ["hang-up", "silent hang-up", "SIGTERM"])
    async def test_a_slow_decision_is_saved_and_the_process_ends(
        self, team, admin, approval, ending
    ):
        with console(team.environment()) as terminal:
            terminal.until(lambda: not terminal.read(0.3))
            os.write(terminal.master, b"a")
            terminal.until(approval.sent.is_set)
            process = psutil.Process(terminal.process.pid)
            if ending == "SIGTERM":
                process.terminate()
            else:
                terminal.hang_up(signalled=ending == "hang-up")
            wait_for(lambda: process.cpu_percent(0.4) < 10, seconds=6)
            assert terminal.process.poll() is None
            approval.answer.set()
            assert terminal.process.wait(20) == 0
        assert [lesson.body for lesson in (await admin.lessons.page()).rows] == [UPLOADS]

    def test_a_store_that_never_answers_is_offline_and_is_not_waited_for(
        self, team, approval, gateway
    ):
        hurried = (
            "from console.tui import app, ending; from console.__main__ import main;"
            "app.SILENCE_SECONDS = ending.SAVING_SECONDS = 0.5; main()"
        )
        with console(team.environment(), [sys.executable, "-c", hurried]) as terminal:
            terminal.until(lambda: not terminal.read(0.3))
            gateway.fault = lambda rpc: approval.answer.wait(30) and None
            terminal.press("a", "offline")
            terminal.process.terminate()
            terminal.until(lambda: terminal.process.poll() is not None and not terminal.read(0))
            assert terminal.process.returncode == 1
            assert b"did not confirm 1 of your last changes" in terminal.output


def test_with_no_color_none_is_sent_and_an_idle_console_sends_nothing(team):
    with console(team.environment() | {"NO_COLOR": "1"}) as terminal:
        terminal.until(lambda: not terminal.read(2.2))  # two pulses in silence
        assert not re.search(rb"\x1b\[(\d+;)*([349][0-8]|10[0-7])(;\d+)*m", terminal.output)
