"""What a writer that is killed leaves in the folder."""

import os
import subprocess
import sys

import pytest

from console.files.atomic import replacing, write_atomic

KILLED_WRITER = """
import os, pathlib, sys
from console.files.atomic import replacing
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
with replacing(pathlib.Path(sys.argv[1])) as file:
    print("half", file=file, flush=True)
    os.kill(os.getpid(), 9)
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only Linux has files without a name")
def test_a_killed_writer_leaves_nothing(tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED_WRITER, tmp_path / "export", "unnamed"])
    assert (killed.returncode, names(tmp_path)) == (-9, [])


def test_a_draft_with_a_name_is_removed_by_the_next_write_unless_it_is_in_use(
    tmp_path, monkeypatch
):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, tmp_path / "export", "named"])
    assert len(names(tmp_path)) == 1
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with replacing(tmp_path / "slow") as file:
        print("whole", file=file, flush=True)
        write_atomic(tmp_path / "quick", "text")
    assert names(tmp_path) == ["quick", "slow"]
    assert (tmp_path / "slow").read_text() == "whole\n"


def test_old_drafts_of_release_1_0_are_removed_and_other_files_are_not(tmp_path):
    for name in (".out.partial", ".out.0123456789ab.tmp", ".other.partial"):
        (tmp_path / name).write_text("half")
        os.utime(tmp_path / name, (0, 0))
    (tmp_path / ".out.ba9876543210.tmp").write_text("still being written")
    write_atomic(tmp_path / "out", "text")
    assert names(tmp_path) == [".other.partial", ".out.ba9876543210.tmp", "out"]
