"""A form's fields as one text, for a file that people read and edit.

Each field follows a line such as `=== Title ===`, and a comment starts with `#~`. Both marks grow
until no line of the fields looks like them, so a Markdown heading or a shell comment stays text.
"""

import re
from collections.abc import Mapping
from itertools import count

_HEADING = re.compile(r"^(={3,}) (\w[^=\n]*) \1 *$", re.MULTILINE)


def as_text(fields: Mapping[str, str], comments: Mapping[str, str] | None = None) -> str:
    """Both mappings are by label. With `comments`, the text also explains its marks."""
    lines = [line for value in fields.values() for line in value.split("\n")]
    rule, mark = next(
        marks for marks in map(_marks, count(3)) if not any(x.startswith(marks) for x in lines)
    )
    parts = []
    if comments is not None:
        parts += [f"{mark} Lines that start with {mark} are left out. Save and quit to go back."]
    for label, value in fields.items():
        parts += [f"{rule} {label} {rule}", value]
        if comment := (comments or {}).get(label):
            parts += [f"{mark} {line}".rstrip() for line in comment.split("\n")]
        parts.append("")
    return "\n".join(parts)


def as_fields(text: str, labels: list[str], main: str) -> dict[str, str]:
    """The fields that the text has, by label. What is under no heading belongs to `main`."""
    first = _HEADING.search(text)
    rule, mark = _marks(len(first[1]) if first else 3)
    headings = {f"{rule} {label} {rule}": label for label in labels}
    found: dict[str, list[str]] = {}
    label = main
    for line in text.split("\n"):
        if line.rstrip() in headings:
            label = headings[line.rstrip()]
            found.setdefault(label, [])
        elif not line.startswith(mark) and (line.strip() or label in found):
            found.setdefault(label, []).append(line)
    return {label: "\n".join(lines).strip("\n") for label, lines in found.items()}


def _marks(length: int) -> tuple[str, str]:
    return "=" * length, "#" + "~" * (length - 2)
