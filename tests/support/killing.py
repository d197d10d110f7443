"""Runs the command line, and kills it or its server just before a chosen step.

    python -m tests.support.killing command|postgres STEP ARGUMENT...

A step is an SQL statement, a program or a rename. STEP is a pattern for its text, or its number.
"""

import itertools
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import psycopg

ROOT = Path(__file__).parents[2]


def run_killed(victim, step, *arguments):
    command = [sys.executable, "-m", "tests.support.killing", victim, str(step), *arguments]
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "Killing before" in finished.stderr, finished.stderr
    return finished


def _kill_postgres():
    lock = Path(os.environ["LESSONDESK_HOME"]) / "store" / "postgres" / "postmaster.pid"
    server = psutil.Process(int(lock.read_text().split()[0]))
    server.suspend()
    for process in (*server.children(), server):
        process.kill()


def _main(victim, step, *arguments):
    from console.__main__ import run

    numbers, killed = itertools.count(1), []

    def watch(owner, name, describe):
        original = getattr(owner, name)

        def watched(*given, **options):
            text, number = describe(*given), next(numbers)
            if not killed and (number == int(step) if step.isdigit() else re.search(step, text)):
                killed.append(step)
                print(f"Killing before {text[:200]!r}", file=sys.stderr, flush=True)
                _kill_postgres() if victim == "postgres" else os.kill(os.getpid(), signal.SIGKILL)
            return original(*given, **options)

        setattr(owner, name, watched)

    def statement(_, query, *__):
        return query.as_string() if hasattr(query, "as_string") else str(query)[:500]

    watch(psycopg.Connection, "execute", statement)
    watch(subprocess, "run", lambda command: " ".join(Path(part).name for part in command))
    for name in ("rename", "replace"):
        watch(Path, name, lambda old, new: f"move {old.name} to {Path(new).name}")
    return run(list(arguments))


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
