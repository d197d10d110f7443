"""Our own export: a header line, one record a line, and a last line to show it is complete."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, TextIO

from console.errors import LessondeskError
from console.service.models.transfers import Skipped
from console.transfer.fields import check_storable
from console.transfer.formats.json_readers import json_lines
from console.transfer.rows import BadRowError, ExportRow, Row
from console.transfer.source import Source
from console.transfer.values import shown

FORMAT = "lessondesk-export"
VERSION = 1


def is_header(record: Any) -> bool:
    return isinstance(record, dict) and record.get("format") == FORMAT


def write_header(file: TextIO) -> None:
    exported_at = datetime.now(UTC).isoformat()
    header = {"type": "header", "format": FORMAT, "version": VERSION, "exported_at": exported_at}
    write_records(file, [header])


def write_records(file: TextIO, records: Iterable[Mapping[str, Any]]) -> None:
    for record in records:
        line = json.dumps({"type": record["type"], **record}, ensure_ascii=False)
        # JSON allows these characters unescaped, but some programs read them as line breaks.
        for character in "\x85\u2028\u2029":
            line = line.replace(character, f"\\u{ord(character):04x}")
        file.write(line + "\n")


def write_end(file: TextIO, records: int) -> None:
    write_records(file, [{"type": "end", "records": records}])


def read_export(source: Source) -> Iterator[Row]:
    origin, ended = "", False
    for place, record in json_lines(source):
        if is_header(record):
            _check_version(record.get("version"), source)
            # An export is identified by its time.
            origin, ended = "export of " + ascii(record.get("exported_at")).strip("'")[:40], False
        elif isinstance(record, dict) and record.get("type") == "end":
            ended = True
        else:
            yield record if isinstance(record, Skipped) else _row(record, place, origin)
    if not ended:
        yield Skipped(place="end of file", reason="the export is cut short: records are missing")


def _check_version(version: Any, source: Source) -> None:
    if version != VERSION:
        raise LessondeskError(
            "unknown_format",
            f"{source.path} is an export of version {shown(version)}, and this one reads {VERSION}",
            "Upgrade Lessondesk." if isinstance(version, int) else "Import it as it was written.",
        )


def _row(record: Any, place: str, origin: str) -> ExportRow | Skipped:
    if not isinstance(record, dict) or not isinstance(record.get("type"), str):
        return Skipped(place=place, reason='is not a record with a "type"')
    try:
        # The record's own braces do not count against the nesting of what it holds.
        check_storable(record, depth=0)
    except BadRowError as error:
        return Skipped(place=place, reason=str(error))
    return ExportRow(place=place, origin=origin, record=record)
