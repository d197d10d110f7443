"""Reads a Markdown file of rules."""

from collections.abc import Iterator

from console.errors import LessondeskError
from console.rules.markdown import (
    BLOCK_MARK,
    ENTRY_MARK,
    rules_in,
    sections,
    single_braces,
    tidy_lines,
)
from console.service.models.transfers import Skipped
from console.transfer.fields import RowMaker
from console.transfer.rows import Row
from console.transfer.source import Source

MAX_CHARS = 16 * 1024**2


def read_markdown(source: Source, maker: RowMaker) -> Iterator[Row]:
    lines = _lines(source)
    marks = [number for number, line in enumerate(lines) if BLOCK_MARK.fullmatch(line.strip())]
    if len(marks) == 2:
        begin, end = marks
        lines[begin:end] = [""] * (end - begin)
        reason = "starts the block that `rules export` wrote; take out its marks to import it"
        yield Skipped(place=f"line {begin + 1}", reason=reason)
    for section in sections(lines):
        for start, record in rules_in(section, lines):
            if mark := ENTRY_MARK.fullmatch("".join(lines[start + 1 : start + 2])):
                record |= {"id": mark["id"], "body": single_braces(record["body"])}
            yield maker.lesson({"kind": "rule", **record}, f"line {start + 1}")


def _lines(source: Source) -> list[str]:
    text = ""
    for chunk in source.chunks():
        text += chunk
        if len(text) > MAX_CHARS:
            message = f"{source.path} is over the limit of 16 MB for Markdown"
            raise LessondeskError("too_large", message, "Split it.")
    return tidy_lines(text)
