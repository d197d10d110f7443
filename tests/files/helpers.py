from pathlib import Path

from console.files.fields import RowMaker
from console.files.reading import open_rows

SAMPLES = Path(__file__).parent / "samples"


def read(path, encoding=None, **options):
    with open_rows(path, RowMaker(**options), encoding) as reading:
        return list(reading.rows)


def contents(rows):
    """Rows without their places, which differ between two spellings of one file."""
    return [row.model_dump() for row in rows]
