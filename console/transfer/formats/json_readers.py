"""JSON sources: Playbook's lessons.json, a Lorekeeper backup, a bare list, and JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from console.errors import LessondeskError
from console.service.models.transfers import Skipped
from console.transfer import values
from console.transfer.fields import MAX_NESTING, RowMaker, check_storable, is_blank
from console.transfer.formats.json_stream import DECODER, JsonStream, explain
from console.transfer.rows import BadRowError, LessonRow, LinkRow, Row
from console.transfer.source import Source

PLAYBOOK_CONFIDENCE = 0.7
# The `origin` in a lesson's extras that marks it as one from Playbook's lessons.json.
PLAYBOOK_ORIGIN = "playbook"

_LOREKEEPER_NAMES = {
    "confidence": "accuracy",
    "confidence_count": "accuracy_count",
    "usage_count": "use_count",
}
_LINK_FIELDS = ("reason", "score", "accuracy", "accuracy_count", "use_count", "created_at")
_OLD_RELATIONS = {
    "related_to": "references",
    "used_for": "references",
    "used_as": "references",
    "used_in": "part_of",
    "used_by": "depends_on",
}


def read_document(source: Source, maker: RowMaker) -> Iterator[Row]:
    stream = JsonStream(source.chunks(), source.path)
    links = []
    for item in stream.items():
        place = f"line {item.line}" if item.line > 1 else f"character {item.start + 1}"
        if item.key is None:
            yield _loose_lesson(item.value, place, maker)
        elif item.key == "lessons":
            yield playbook_lesson(item.value, place, maker)
        elif item.key == "memories":
            yield _memory(item.value, place, maker)
        elif item.key == "links":
            links.append(_link(item.value, place, maker))
    if (stream.lists or stream.others) and not _holds_lessons(stream):
        raise LessondeskError(
            "unknown_format", f'{source.path} is JSON, but has no list of "lessons" or "memories"'
        )
    # Links go last, wherever they stood, because a link needs both of its lessons.
    yield from links


def read_lines(source: Source, maker: RowMaker) -> Iterator[Row]:
    for place, record in json_lines(source):
        yield record if isinstance(record, Skipped) else _loose_lesson(record, place, maker)


def json_lines(source: Source) -> Iterator[tuple[str, Any]]:
    """Each line's place and value. A line that is no JSON gives a `Skipped`."""
    for number, line in enumerate(source.lines(), 1):
        if not is_filler(line):
            place = f"line {number}"
            try:
                yield place, parse_line(line)
            except BadRowError as error:
                yield place, Skipped(place=place, reason=str(error))


def is_filler(line: str) -> bool:
    """A blank line, a comment, or the code fence that came along from a chat."""
    return not line.strip() or line.lstrip().startswith(("//", "```"))


def parse_line(line: str) -> Any:
    try:
        return DECODER.decode(line.strip().removeprefix("\ufeff").removesuffix(","))
    except json.JSONDecodeError as error:
        raise BadRowError(f"is not valid JSON: {explain(error)}") from None
    except RecursionError:
        raise BadRowError(f"is nested deeper than the limit of {MAX_NESTING}") from None
    except ValueError:
        raise BadRowError("holds a number that is too large") from None


def playbook_lesson(record: Any, place: str, maker: RowMaker) -> LessonRow | Skipped:
    row = maker.lesson(record, place)
    if isinstance(row, LessonRow) and isinstance(record, dict) and "description" in record:
        row.extras["origin"] = PLAYBOOK_ORIGIN
        if row.confidence is None:
            row.confidence = PLAYBOOK_CONFIDENCE
    return row


def _loose_lesson(record: Any, place: str, maker: RowMaker) -> LessonRow | Skipped:
    # In an export that was filtered or reshaped, a rejected or replaced text must not go live.
    if isinstance(record, dict) and (
        "submission_type" in record
        or record.get("type") == "revision"
        or (record.get("type") == "topic" and "meta" in record)
    ):
        return Skipped(place=place, reason="is part of an export; import that as it was written")
    return maker.lesson(record, place)


def _holds_lessons(stream: JsonStream) -> bool:
    # Playbook takes a missing list of lessons for an empty one.
    only_outcomes = "outcomes" in stream.lists and "lessons" not in stream.others
    return only_outcomes or "lessons" in stream.lists or "memories" in stream.lists


def _with_our_field_names(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise BadRowError("is not a JSON object")
    return {_LOREKEEPER_NAMES.get(name) or name: value for name, value in record.items()}


def _memory(record: Any, place: str, maker: RowMaker) -> LessonRow | Skipped:
    try:
        memory = _with_our_field_names(record)
        deleted = memory.pop("soft_deleted", None)
        if not is_blank(deleted) and values.flag(deleted):
            memory["state"] = "removed"
    except BadRowError as error:
        subject = "soft_deleted " if isinstance(record, dict) else ""
        return Skipped(place=place, reason=f"{subject}{error}")
    return maker.lesson(memory, place)


def _link(record: Any, place: str, maker: RowMaker) -> LinkRow | Skipped:
    try:
        link = _with_our_field_names(record)
        check_storable(link)
        source, target, relation = (
            maker.parse(name, link.get(name), place)
            for name in ("source_memory_id", "target_memory_id", "relation_type")
        )
        fields = {name: maker.parse(name, link.get(name), place) for name in _LINK_FIELDS}
        if not source or not target:
            raise BadRowError("a link needs a source_memory_id and a target_memory_id")
    except BadRowError as error:
        return Skipped(place=place, reason=str(error))
    return LinkRow(
        place=place,
        source_key=f"id:{source}",
        target_key=f"id:{target}",
        relation=_OLD_RELATIONS.get(relation, relation or "references"),
        **fields,
    )
