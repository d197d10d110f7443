"""Parses texts, numbers and lists in the forms that people and their programs write.

Each function takes a value that is not blank, and raises `BadRowError` with the rest of a sentence
that begins with the field's name. A reason never quotes a long value, which could be a secret.
"""

import csv
import json
import math
import re
from typing import Any

from console.text import normalised
from console.transfer.rows import BadRowError

MAX_COUNT = 1_000_000_000

_NO_VALUE = frozenset({"null", "none", "nan", "n/a", "na", "#n/a", "-", "–", "—", "\\n"})
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' ])\d{3}(\1\d{3})*")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?")


def stands_for_nothing(value: Any) -> bool:
    """Whether a cell meant for a number or a date says that there is none."""
    return isinstance(value, str) and value.strip().lower() in _NO_VALUE


def shown(value: Any) -> str:
    quoted = repr(value)
    return quoted if len(quoted) <= 20 else "the value"


def text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadRowError("must be text")
    return str(value).strip()


def number(value: Any, low: float, high: float) -> float:
    """Rounded, so that a drifted 0.6000000000000001 is 0.6 again."""
    found = round(_float(value), 6)
    if not low <= found <= high:
        raise BadRowError(f"must be from {low} to {high}, and {shown(value)} is not")
    return found


def fraction(value: Any) -> float:
    if isinstance(value, str) and value.strip().endswith("%"):
        return round(number(value.strip()[:-1], 0, 100) / 100, 6)
    return number(value, 0, 1)


def count(value: Any) -> int:
    if isinstance(value, str) and (grouped := _GROUPED.fullmatch(_plain(value))):
        if grouped[0].endswith(".000") and not grouped[2]:
            raise BadRowError(f"is ambiguous: write {shown(value)} without the point")
        value = grouped[0].replace(grouped[1], "")
    found = number(value, 0, MAX_COUNT)
    if not found.is_integer():
        raise BadRowError(f"must be a whole number, and {shown(value)} is not")
    return int(found)


def flag(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in {"true", "t", "yes", "1", "false", "f", "no", "0"}:
        raise BadRowError(f"must be true or false, and {shown(value)} is neither")
    return word in {"true", "t", "yes", "1"}


def words(value: Any) -> list[str]:
    """A list, a JSON or Postgres array in a cell, or words parted by commas or semicolons."""
    items = _split(value.strip()) if isinstance(value, str) else value
    if not isinstance(items, list):
        items = [items]
    found = (text(item) for item in items if item is not None)
    return list(dict.fromkeys(word for word in found if word))


def mapping(value: Any) -> dict[str, Any]:
    found = _json(value) if isinstance(value, str) else value
    if not isinstance(found, dict):
        raise BadRowError("must be a JSON object")
    return found


def _plain(value: str) -> str:
    return normalised(value).strip().lower().replace("’", "'")


def _float(value: Any) -> float:
    spelled = _plain(str(value)).replace(",", ".").replace("−", "-")
    if not _NUMBER.fullmatch(spelled) or not math.isfinite(found := float(spelled)):
        raise BadRowError(f"must be a number, and {shown(value)} is not")
    return found


def _json(cell: str) -> Any:
    try:
        return json.loads(cell, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None


def _split(cell: str) -> Any:
    if cell.startswith("[") and cell.endswith("]"):
        parsed = _json(cell)
        # What is no JSON is mostly a Python list, as pandas writes one.
        return _quoted(cell[1:-1], "'") if parsed is None else parsed
    if cell.startswith("{") and cell.endswith("}"):
        return _quoted(cell[1:-1], '"')
    return re.split(r"[,;\n]", cell)


def _quoted(items: str, quote: str) -> list[str]:
    try:
        return next(csv.reader([items], quotechar=quote, escapechar="\\", skipinitialspace=True))
    except csv.Error as error:
        raise BadRowError("is not a list") from error
