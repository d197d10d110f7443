import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from console.errors import LessondeskError
from console.files.atomic import replacing, write_atomic
from console.mirror.lessons_file import editing, read_document
from tests.support.samples import SAMPLES


@pytest.fixture
def path(tmp_path):
    return shutil.copyfile(SAMPLES / "lessons.json", tmp_path / "lessons.json")


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), (4, "\r\n")])
def test_a_change_rewrites_only_its_own_lines(path, indent, newline):
    before = json.dumps(json.loads(path.read_bytes()), indent=indent).replace("\n", newline)
    path.write_bytes(before.encode())
    with editing(path) as document:
        document.update(document.entries[2], {"confidence": 0.9})
    pairs = zip(before.split("\n"), path.read_bytes().decode().split("\n"), strict=True)
    changed = [new.split(":")[0].strip() for old, new in pairs if old != new]
    assert changed == ['"confidence"', '"updated_at"']


@pytest.mark.parametrize("index", [0, 2, 6])
def test_a_lesson_taken_out_and_put_back_leaves_the_file_as_it_was(path, index):
    before = path.read_bytes()
    with editing(path) as document:
        entry = document.entries[index]
        document.remove(entry)
    assert len(json.loads(path.read_bytes())["lessons"]) == 6
    with editing(path) as document:
        document.add(entry.row)
    assert path.read_bytes() == before


def test_outcomes_outlast_the_last_lesson(path):
    before = json.loads(path.read_bytes())
    with editing(path) as document:
        first = document.entries[0]
        for entry in list(document.entries):
            document.remove(entry)
    with editing(path) as document:
        document.add(first.row)
    assert json.loads(path.read_bytes()) == before | {"lessons": before["lessons"][:1]}


def test_a_write_drops_the_byte_order_mark_that_playbook_cannot_read(path):
    path.write_text(path.read_text("utf-8"), "utf-8-sig")
    with editing(path) as document:
        document.remove(document.entries[0])
    assert path.read_bytes().startswith(b"{")


@pytest.mark.parametrize(
    "text", ["", "[]", '{"lessons": null}', '{"lessons": [{]}', '{"name": "x"}']
)
def test_a_broken_file_is_refused_and_left_alone(path, text):
    path.write_text(text)
    with pytest.raises(LessondeskError, match=r"lessons\.json"), editing(path):
        pass
    assert path.read_text() == text


def test_writers_at_the_same_time_lose_no_change(path):
    def vote(_):
        with editing(path) as document:
            entry = document.entries[4]
            document.update(entry, {"upvotes": entry.row.upvotes + 1})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(vote, range(12)))
    assert read_document(path).entries[4].row.upvotes == 12


def test_a_write_goes_through_a_symlink_and_keeps_the_mode(path):
    path.chmod(0o640)
    link = path.with_name("link.json")
    link.symlink_to(path)
    write_atomic(link, "a\r\nb")
    assert link.is_symlink()
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"a\r\nb", 0o640)


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(path):
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
