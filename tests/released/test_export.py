"""A file that a released version exported must open in every later one. Never regenerate it."""

from pathlib import Path

import pytest

from tests.support.transfer import exported, imported, records_in


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("export-*.jsonl")), ids=lambda path: path.name
)
async def test_a_released_export_imports_whole(admin, tmp_path, path):
    assert (await imported(admin, path)).skipped == []
    now = await exported(admin, tmp_path / "now.jsonl")
    # A later version may add fields and records, but must keep these.
    lost = [old for old in records_in(path) if not any(old.items() <= new.items() for new in now)]
    assert lost == []
