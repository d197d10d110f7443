"""How a command reaches the store."""

from console.cli.invocation import settings
from console.cli.output import notice
from console.errors import LessondeskError
from console.service.client import Service
from console.service.connect import open_service


def connect() -> Service:
    """For `async with`. The first run makes the embedded store, and says so on stderr."""
    return open_service(settings(), notice)


def refuse_if_read_only() -> None:
    """For changes that pass no session: the database owner's, and those to files."""
    if settings().read_only:
        raise LessondeskError(
            "read_only", "Nothing can be changed in read-only mode", "Start without --read-only."
        )
