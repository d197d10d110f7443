"""Writes the traceback of an unexpected error to a file that is safe to attach to a bug report.

The file holds types, error codes and lines of source. It never holds an exception's message or
notes, a variable's value or the command's arguments: any of those may quote a key or a lesson.
"""

import hashlib
import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from console import __version__
from console.errors import LessondeskError

MOST_FILES = 20
_MOST_EXCEPTIONS = 20
_MOST_FRAMES = 100


class LoggedError(LessondeskError):
    """An error whose hint names its log, so that it is not logged a second time."""


def explained(error: Exception) -> LessondeskError:
    """The error to show to the user. If it was unexpected, it is logged and names the file."""
    if not isinstance(error, LessondeskError):
        return bug(error, f"Unexpected {type(error).__name__}")
    if isinstance(error, LoggedError) or not _is_unexpected(error):
        return error
    hint = " ".join(filter(None, (error.hint, _log(error))))
    return LoggedError(error.code, error.message, hint, error.details)


def bug(error: BaseException, message: str, advice: str = "This is a bug.") -> LoggedError:
    """Log `error`, and return the `internal` error that tells of it in `message`."""
    return LoggedError("internal", message, f"{advice} {_log(error)}")


def _is_unexpected(error: LessondeskError) -> bool:
    """Whether the store's SQL failed, or its reply did not fit the model."""
    bad_reply = error.code == "schema_missing" and isinstance(error.__context__, ValueError)
    return bad_reply or error.code == "store_error"


def _log(error: BaseException) -> str:
    """Write the file, and return the sentence that names it, with no full stop to copy by slip."""
    try:
        return f"The traceback is in {_write(error)}"
    except Exception:  # nothing that goes wrong here may hide the error itself
        return "Its traceback could not be saved in the data folder."


def _write(error: BaseException) -> Path:
    # The settings are slow to import, and the error may be that they cannot be imported.
    from console.config import data_dir
    from console.files.atomic import write_atomic

    trace = "\n".join(islice(_described(error, "", set()), _MOST_EXCEPTIONS))
    folder = data_dir() / "logs"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Named by its traceback, an error that repeats keeps one file and pushes no other out.
    path = folder / f"error-{hashlib.sha256(trace.encode()).hexdigest()[:8]}.log"
    header = (
        f"Lessondesk {__version__}, Python {platform.python_version()}, {sys.platform}\n"
        f"Last seen {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC\n"
        "Messages and values are left out, since they may quote keys or lessons.\n"
    )
    write_atomic(path, f"{header}\n{trace}", mode=0o600)
    with suppress(OSError):  # another process may be deleting the same files
        others = sorted(set(folder.glob("error-*.log")) - {path}, key=lambda f: -f.stat().st_mtime)
        for old in others[MOST_FILES - 1 :]:
            old.unlink()
    return path


def _described(error: BaseException, relation: str, seen: set[int]) -> Iterator[str]:
    """A paragraph for `error`, and then one for each exception that led to it."""
    if id(error) in seen:
        return
    seen.add(id(error))
    frames = traceback.format_tb(error.__traceback__, limit=-_MOST_FRAMES)
    yield f"{relation}{_kind(error)} (most recent call last):\n{''.join(frames)}"
    if error.__cause__ is not None:
        yield from _described(error.__cause__, "Caused by ", seen)
    # Also after `raise ... from None`, which this code uses to hide a message and not the frames.
    if error.__context__ is not None:
        yield from _described(error.__context__, "While handling ", seen)
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _described(member, "In the group: ", seen)


def _kind(error: BaseException) -> str:
    """The type, and those codes of the exception that cannot quote anyone's text."""
    kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, LessondeskError):
        return f"{kind} [{error.code}]"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{kind} [errno {error.errno}]"
    if sqlstate := getattr(error, "sqlstate", None):
        return f"{kind} [SQLSTATE {sqlstate}]"
    return kind
