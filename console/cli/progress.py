"""Progress of long work, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from console.cli.output import notice
from console.text import sanitise_line

Report = Callable[[str, int, int | None], None]


@contextmanager
def progress() -> Iterator[Report]:
    """Yields `report(step, done, total)`. A terminal shows a bar, a pipe one line for each step."""
    with _bar() if sys.stderr.isatty() else _lines() as report:
        yield report


@contextmanager
def _lines() -> Iterator[Report]:
    begun: set[str] = set()

    def report(step: str, done: int, total: int | None) -> None:
        if step not in begun:
            begun.add(step)
            notice(f"{step}…")

    yield report


@contextmanager
def _bar() -> Iterator[Report]:
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeElapsedColumn,
    )

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(
            task, description=sanitise_line(step), completed=done, total=total
        )
