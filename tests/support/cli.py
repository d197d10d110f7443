"""Runs the command line against the real store: in this process, unless a test needs another."""

import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from console.__main__ import run


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def data(self):
        return json.loads(self.out)


class Stream(io.TextIOWrapper):
    def __init__(self, content=b"", *, terminal=False):
        super().__init__(io.BytesIO(content), encoding="utf-8", errors="backslashreplace")
        self.terminal = terminal

    def isatty(self):
        return self.terminal

    def text(self):
        self.flush()
        return self.buffer.getvalue().decode()


class Cli:
    """With a team, a command runs as its member `who`. Without, only `env` says where to go."""

    def __init__(self, team=None):
        self.team = team

    def __call__(self, *arguments, who="lead", stdin="", terminal=False, env=None):
        typed = stdin.encode() if isinstance(stdin, str) else stdin
        streams = [Stream(content, terminal=terminal) for content in (typed, b"", b"")]
        with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as thread:
            for name, value in self.environment(who, env).items():
                patch.setenv(name, value)
            for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
                patch.setattr(sys, name, stream)
            # In a thread, since the command runs an event loop and so may the test.
            code = thread.submit(run, [str(argument) for argument in arguments]).result()
        return Result(code, streams[1].text(), streams[2].text())

    def ok(self, *arguments, **options):
        """What a command that succeeds prints."""
        result = self(*arguments, **options)
        assert result.code == 0, result.err
        return result.out

    def json(self, *arguments, **options):
        return json.loads(self.ok("--json", *arguments, **options))

    def error(self, *arguments, code=1, **options):
        """The error object of a command that fails, and says so in one line."""
        result = self("--json", *arguments, **options)
        assert result.code == code, result
        assert result.err.splitlines()[-1].startswith("lessondesk: ")
        return result.data["error"]

    def spawn(self, *arguments, who="lead", env=None, python=("-m", "console"), **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [sys.executable, *python, *arguments],
            env=os.environ | self.environment(who, env),
            text=True,
            **pipes | options,
        )

    def environment(self, who="lead", env=None):
        store = self.team.environment(who) if self.team else {"LESSONDESK_EMBEDDING_MODEL": "none"}
        return {"COLUMNS": "80", "TERM": "xterm", **store, **(env or {})}
