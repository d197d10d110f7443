"""A file that people also edit: it is read as lines, and written back with its own endings."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from console.files.atomic import write_atomic
from console.files.decoding import read_exact, unify_newlines

_ENDING = re.compile(r"\r\n|\r|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class EditedFile:
    path: Path
    text: str
    has_byte_order_mark: bool = False

    @classmethod
    def read(cls, path: Path) -> Self:
        """A file that does not exist is empty."""
        if not path.exists():
            return cls(path, "")
        text = read_exact(path)
        with path.open("rb") as file:
            return cls(path, text, file.read(3) == codecs.BOM_UTF8)

    def write(self, text: str) -> bool:
        """False when the file says this already, and so was not touched."""
        if text != self.text:
            write_atomic(self.path, "\ufeff" * self.has_byte_order_mark + text)
        return text != self.text


def split_lines(text: str) -> list[str]:
    """With their endings. Unlike `splitlines`, it ends a line only where Markdown does."""
    return _LINE.findall(text)


def ending_like(text: str, addition: str) -> str:
    """`addition` with the line ending that `text` uses."""
    found = _ENDING.search(text)
    return addition.replace("\n", found[0]) if found else addition


def appended(text: str, addition: str) -> str:
    """`addition` after `text`, with an empty line between them."""
    tail = unify_newlines(text[-4:])
    missing = max(0, 2 - (len(tail) - len(tail.rstrip("\n")))) if text else 0
    return text + ending_like(text, "\n" * missing + addition)
