import pytest

from tests.support.samples import read


@pytest.fixture
def rows_of(tmp_path):
    """Read text or bytes as a file. Its name says nothing unless a test gives one."""

    def rows_of(content, name="upload", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **options)

    return rows_of
