"""The store's SQL. `migrations/` makes the tables; `functions/` is installed afresh each time."""

import hashlib
from pathlib import Path

from console.errors import LessondeskError

_FOLDER = Path(__file__).parent
MIGRATIONS = sorted((_FOLDER / "migrations").glob("*.sql"))
FUNCTIONS = sorted((_FOLDER / "functions").glob("*.sql"))
SCHEMA_VERSION = len(MIGRATIONS)


def schema_digest() -> str:
    """Differs whenever any of the SQL does, which tells a store that it needs installing again."""
    return hashlib.sha256(b"".join(p.read_bytes() for p in MIGRATIONS + FUNCTIONS)).hexdigest()


def newer_store_error(version: int) -> LessondeskError:
    return LessondeskError(
        "schema_newer",
        f"The store's schema is version {version}, and this Lessondesk knows {SCHEMA_VERSION}",
        "Upgrade Lessondesk.",
    )
