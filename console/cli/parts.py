"""What output is made of: text with a tone, and the columns of a table."""

from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "strong", "faint", "good", "warning", "bad", "name", "old", "new", "cause"]


@dataclass(frozen=True)
class Toned:
    text: str
    tone: Tone


Part = str | Toned


@dataclass(frozen=True)
class Column:
    """On a narrow terminal the `spare` columns are dropped, and then the `wide` one shrinks."""

    heading: str
    right: bool = False
    wide: bool = False
    wrap: bool = False
    spare: bool = False
    tone: Tone = "plain"
