from pathlib import Path

from console.transfer.fields import RowMaker
from console.transfer.reading import open_rows

SAMPLES = Path(__file__).parent / "samples"


def read(path, encoding=None, **options):
    with open_rows(path, RowMaker(**options), encoding) as reading:
        return list(reading.rows)


def contents(rows):
    """Rows without their places, which differ between two spellings of one file."""
    return [row.model_dump() for row in rows]
