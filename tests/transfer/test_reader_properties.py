"""Whatever a file holds, a reader gives rows that the store can take, or a clear refusal."""

import csv
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from console.errors import LessondeskError
from console.mirror.lessons_file import read_document
from console.transfer.formats import table
from console.transfer.formats.json_stream import JsonStream
from tests.support.samples import SAMPLES

seeded = settings(
    derandomize=True,
    database=None,
    max_examples=60,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
names = st.sampled_from(
    [*table.COLUMNS, "text", "state", "soft_deleted", "project_types", "type", "source_memory_id"]
)
cells = st.text(max_size=12) | st.text('0123456789/.,-+:eTZ% {}[]"', max_size=24)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | cells | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(cells, inner, max_size=3),
    max_leaves=4,
)
records = st.lists(
    st.dictionaries(names, values, max_size=3).map(lambda record: {"body": "Text"} | record)
    | values,
    max_size=4,
)
WRAPPERS = {
    "playbook": lambda items: json.dumps({"lessons": items}, indent=2),
    "lorekeeper": lambda items: json.dumps({"memories": items, "links": items}),
    "lines": lambda items: "\n".join(map(json.dumps, [{"text": "First"}, *items])),
    "export": lambda items: "\n".join(
        map(json.dumps, [{"format": "lessondesk-export", "version": 1}, *items])
    ),
}


def assert_storable(rows_of, content, name="upload"):
    with suppress(LessondeskError):
        for row in rows_of(content, name):
            sent = json.dumps(row.model_dump(mode="json"), ensure_ascii=False, allow_nan=False)
            assert b"\\u0000" not in sent.encode().replace(b"\\\\", b"")


@pytest.mark.parametrize("wrapper", WRAPPERS)
@seeded
@given(items=records)
def test_any_json_record_is_read_or_skipped(rows_of, wrapper, items):
    assert_storable(rows_of, WRAPPERS[wrapper](items))


@seeded
@given(header=st.lists(names, max_size=4), rows=st.lists(st.lists(cells, max_size=6), max_size=4))
def test_any_cell_is_read_or_skipped(rows_of, header, rows):
    file = io.StringIO()
    csv.writer(file, escapechar="\\").writerows([["text", *header], *rows])
    assert_storable(rows_of, file.getvalue())


@seeded
@given(st.lists(st.sampled_from(["### Rule:", "- ", "#", "\n", "```", "---", "> ", "  "]) | cells))
def test_any_markdown_is_read(rows_of, pieces):
    assert_storable(rows_of, "".join(pieces), "rules.md")


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
@seeded
@given(at=st.integers(0, 700), cut=st.integers(0, 40), patch=st.binary(max_size=6))
def test_a_damaged_file_is_read_or_refused(rows_of, tmp_path, name, at, cut, patch):
    data = (SAMPLES / name).read_bytes()
    assert_storable(rows_of, data[:at] + patch + data[at + cut :], name)
    with suppress(LessondeskError):
        assert json.loads(read_document(tmp_path / name).render())


@seeded
@given(items=st.lists(values, max_size=5), size=st.integers(1, 9))
def test_json_is_the_same_wherever_its_chunks_are_cut(items, size):
    text = json.dumps({"version": 1.5e10, "lessons": items})
    chunks = [text[start : start + size] for start in range(0, len(text), size)]
    found = [item.value for item in JsonStream(chunks, Path("file")).items()]
    assert found == json.loads(text, parse_constant=lambda _: None)["lessons"]
