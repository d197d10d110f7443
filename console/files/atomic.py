"""Replacing a file so that a reader, or a crash, sees the old text or the new and never a part."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from console.errors import LessondeskError

LOCK_SECONDS = 20


def write_atomic(path: Path, text: str, *, mode: int | None = None) -> None:
    """Write `text` as UTF-8, with its newlines as given. Without `mode`, the file keeps its own."""
    with replacing(path, mode=mode) as file:
        file.write(text)


@contextmanager
def replacing(path: Path, *, mode: int | None = None) -> Iterator[TextIO]:
    """A file that takes the place of `path`, or of its symlink's target, if the block ends well."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:64]}.{os.urandom(6).hex()}.tmp")
    try:
        old = _regular_file(target)
        if mode is None and old is not None:
            mode = stat.S_IMODE(old.st_mode)
        target.parent.mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        descriptor = os.open(draft, flags, 0o666 if mode is None else 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            yield file
            file.flush()
            _inherit(descriptor, old, mode)
            os.fsync(descriptor)
        draft.replace(target)
        _sync_folder(target.parent)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other Lessondesk processes from changing `path` between a read and a write."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    # Anyone who may replace the file must be able to take its lock, whoever made that first.
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=LOCK_SECONDS, mode=0o666)
    try:
        lock.acquire()
    except Timeout as error:
        message = f"Another process has kept {path} locked for {LOCK_SECONDS} seconds"
        raise LessondeskError("file_locked", message, "Try again.") from error
    except OSError as error:
        raise _unwritable(path, error) from error
    try:
        yield
    finally:
        lock.release()


def _unwritable(path: Path, error: OSError) -> LessondeskError:
    return LessondeskError("file_unwritable", f"Cannot write {path}: {error.strerror or error}")


def _regular_file(target: Path) -> os.stat_result | None:
    try:
        found = target.stat()
    except FileNotFoundError:
        return None
    # A rename would put a plain file in the place of a device or a pipe.
    if not stat.S_ISREG(found.st_mode):
        raise OSError("it is not a regular file")
    return found


def _inherit(descriptor: int, old: os.stat_result | None, mode: int | None) -> None:
    if old is not None:
        # Anyone may keep a group that they are in; only root may keep another user as the owner.
        for owner in (-1, old.st_uid):
            with suppress(OSError):
                os.fchown(descriptor, owner, old.st_gid)
    if mode is not None:
        os.fchmod(descriptor, mode)


def _sync_folder(folder: Path) -> None:
    # The rename has happened; some file systems cannot sync a folder, which is no failure.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
