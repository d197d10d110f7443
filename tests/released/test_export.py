"""A file that a released version exported must open in every later one. Never regenerate it."""

from pathlib import Path

import pytest

from tests.support.transfer import exported, imported, lost_from


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("export-*.jsonl")), ids=lambda path: path.name
)
async def test_a_released_export_imports_whole(admin, tmp_path, path):
    assert (await imported(admin, path)).skipped == []
    now = await exported(admin, tmp_path / "now.jsonl")
    assert lost_from(path, now) == []
