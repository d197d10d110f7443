"""All that commands print. Every string is sanitised here, and none is ever read as markup.

What is meant for people on stdout is left out under `--json`. Rich is loaded for terminals only.
"""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from console.cli.invocation import current
from console.cli.parts import Column, Part, Toned
from console.text import sanitise, sanitise_line


def on_terminal() -> bool:
    return sys.stdout.isatty()


def say(*parts: Part, indent: int = 0) -> None:
    """One paragraph: wrapped on a terminal, and left whole in a pipe."""
    if current().json:
        return
    safe = [Toned(sanitise(part.text), part.tone) for part in map(_toned, parts)]
    if on_terminal():
        from console.cli import terminal

        terminal.paragraph(safe, indent)
    else:
        for line in "".join(part.text for part in safe).split("\n"):
            print(" " * indent + line if line else "")


def verbatim(text: str) -> None:
    """Text to be copied, such as a key or a script, which is never wrapped."""
    if not current().json:
        print(sanitise(text))


def heading(text: str) -> None:
    say()
    say(Toned(text, "strong"))


def table(columns: Sequence[Column], rows: Iterable[Sequence[Part]], empty: str = "") -> None:
    """Print a table. A pipe gets no headings, and one line of whole, tab-separated cells a row."""
    if current().json:
        return
    safe = [[Toned(sanitise_line(c.text), c.tone) for c in map(_toned, row)] for row in rows]
    if not safe:
        if empty:
            notice(empty)
    elif on_terminal():
        from console.cli import terminal

        terminal.table(columns, safe)
    else:
        for row in safe:
            print("\t".join(cell.text for cell in row))


def facts(labelled: Iterable[tuple[str, Part | None]]) -> None:
    """Print labels and their values, aligned. A label with no value is left out."""
    given = [(label, _toned(value)) for label, value in labelled if value]
    width = max((len(label) for label, _ in given), default=0) + 2
    if current().json:
        return
    for label, value in given:
        name, text = sanitise_line(label).ljust(width), sanitise_line(value.text)
        if on_terminal():
            from console.cli import terminal

            terminal.paragraph([Toned(text, value.tone)], width, Toned(name, "faint"))
        else:
            print(name + text)


def notice(message: str, *, end: str = "\n") -> None:
    """A paragraph on stderr, also under `--json`."""
    line = sanitise_line(message)
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns
        line = textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
    print(line, end=end, file=sys.stderr, flush=True)


def print_json(reply: object) -> None:
    """`reply` may hold models at any depth. Control and invisible characters are escaped."""
    text = json.dumps(
        reply,
        default=_as_data,
        ensure_ascii=not (sys.stdout.encoding or "").lower().startswith("utf"),
        indent=2 if on_terminal() else None,
    )
    print(re.sub(r"[^\n -~]+", _escaped, text))


def _escaped(match: re.Match[str]) -> str:
    run = match.group()
    return run if sanitise(run) == run else json.dumps(run)[1:-1]


def _as_data(value: Any) -> Any:
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)


def _toned(part: Part) -> Toned:
    return Toned(part, "plain") if isinstance(part, str) else part
