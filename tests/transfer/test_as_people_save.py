"""The same file in other spellings gives the same rows, or a message that names the cause."""

import gzip
import io
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from console.errors import LessondeskError
from console.files.decoding import read_text
from console.transfer import source
from console.transfer.formats import table
from tests.support.samples import SAMPLES, contents, read

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
}
CLEAN = "title,body,confidence,upvotes,created_at\nPin,Pin Node,0.75,1200,2026-01-31\n"


@pytest.mark.parametrize("name", ["lessons.json", "supabase.csv", "rules.md"])
@pytest.mark.parametrize("saved", SAVED)
def test_encodings_line_endings_and_gzip_change_nothing(rows_of, tmp_path, name, saved):
    text = (SAMPLES / name).read_text("utf-8")
    data = SAVED[saved](text)
    expected = contents(read(SAMPLES / name))
    assert contents(rows_of(gzip.compress(data))) == expected
    assert contents(rows_of(data)) == expected
    assert read_text(tmp_path / "upload") == text


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nTitle;Body;Confidence;Upvotes;Created At\nPin;Pin Node;0,75;1.200;31.01.2026\n;;\n",
        "Our lessons\n\ntitle\tbody\tconfidence\tupvotes\tdate\nPin\tPin Node\t75%\t1 200\t46053\n",
        'createdAt, UPVOTES ,confidence,text,title,\n1/31/2026,"1,200",.75, Pin Node ,Pin,\n',
        "Title,Report\ntitle,body,confidence,upvotes,date\nPin,Pin Node,0.75,1200.0,31 Jan 2026",
    ],
)
def test_a_spreadsheet_is_read_as_it_was_saved(rows_of, text):
    assert contents(rows_of(text)) == contents(rows_of(CLEAN))


def test_a_row_of_totals_is_no_lesson(rows_of):
    assert rows_of(CLEAN + "Total,,0.75,1200,\n")[1].reason == "is a row of totals"


def test_one_plain_date_settles_the_order_of_the_others(rows_of):
    rows = rows_of("text,date\nOne,02/03/2026\nTwo,25/03/2026\n")
    assert rows[0].created_at == datetime(2026, 3, 2, tzinfo=UTC)


def test_an_ambiguous_date_is_not_guessed(rows_of):
    text = "text,date\nOne,02/03/2026\n"
    with pytest.raises(LessondeskError, match=r"line 2: the date 02/03/2026.*--date-order"):
        rows_of(text)
    assert rows_of(text, date_order="mdy")[0].created_at == datetime(2026, 2, 3, tzinfo=UTC)


def test_a_code_page_is_not_guessed(rows_of):
    data = "text\nOne\nZürich\n".encode("cp1252")
    with pytest.raises(LessondeskError, match=r"not valid UTF-8 text: see line 3.*--encoding"):
        rows_of(data)
    assert rows_of(data, encoding="cp1252")[1].body == "Zürich"


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ('"confidence": 7', "confidence must be from 0 to 1"),
        ('"confidence": "about 0.5"', "confidence must be a number"),
        ('"upvotes": 1.5', "upvotes must be a whole number"),
        ('"upvotes": "1.000"', "upvotes is ambiguous"),
        ('"kind": "banana"', "kind must be one of"),
        ('"created_at": "March"', "created_at must be a date"),
        ('"title": ["a"]', "title must be text"),
        ('"title": "a\\u0000"', "holds a NUL"),
        ('"title": "\\ud800"', "holds broken text"),
        ('"x": 1e999', "too large"),
        ('"x": ' + "[" * 64 + "]" * 64, "limit of 64"),
        ('"x": ' + "[" * 5000 + "]" * 5000, "limit of 64"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_value_skips_its_row_and_names_the_cause(rows_of, fields, reason):
    _, row = rows_of(f'{{"text": "Good"}}\n{{"text": "Bad", {fields}}}\n')
    assert reason in row.reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"text\nOne\x00\n", "NUL byte on line 2"),
        (b"PK\x03\x04", "workbook"),
        (gzip.compress(b"text\nOne\n")[:-6], "unfinished gzip"),
        (b'text\nOne\n"Two\nThree\n', "line 3: a quote is opened and never closed"),
        (b'{\n"lessons": [\n{"text": "One"},\n]}', "line 4: a comma follows the last item"),
        (b'{\n"lessons": [{"text": "One"}', "ends too early"),
        (b'{\n"lessons": null}', 'no list of "lessons"'),
        (b"[" * 100_000, "limit of 64"),
        (b"colour,size\nred,4\n", "needs a column named body"),
        (gzip.compress(b"text\n" + b"a" * 5_000_000), "limit of 4 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_whole(rows_of, content, cause):
    with pytest.raises(LessondeskError, match=cause):
        rows_of(content)


def test_a_gzip_that_expands_past_the_limit_is_refused(rows_of, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 10_000)
    with pytest.raises(LessondeskError, match="limit of 1 GB"):
        rows_of(gzip.compress(b"text\n" * 10_000))


def test_a_pipe_can_be_imported():
    reading, writing = os.pipe()
    os.write(writing, CLEAN.encode())
    os.close(writing)
    assert read(Path(f"/dev/fd/{reading}"))[0].body == "Pin Node"
    os.close(reading)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-v is verbose", "@all", "'=quoted", "＝wide"])
def test_an_exported_cell_is_no_formula_and_is_read_back_whole(rows_of, text):
    file = io.StringIO()
    table.write_header(file)
    table.write_lessons(file, [{"body": text, "tags": [text, "a,b"], "extras": {"x": 1}}])
    assert f'"\'{text}"' in file.getvalue()
    (row,) = rows_of(file.getvalue())
    assert (row.body, row.tags, row.extras) == (text, [text, "a,b"], {"x": 1})
