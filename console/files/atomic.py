"""Replacing a file so that a reader, or a crash, sees the old text or the new and never a part."""

import fcntl
import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from console.errors import LessondeskError

LOCK_SECONDS = 20

_DRAFT_SUFFIX = ".lessondesk-draft"
_OPEN_FILES = Path("/proc/self/fd")


def write_atomic(path: Path, text: str, *, mode: int | None = None) -> None:
    """Write `text` as UTF-8, with its newlines as given. Without `mode`, the file keeps its own."""
    with replacing(path, mode=mode) as file:
        file.write(text)


@contextmanager
def replacing(path: Path, *, mode: int | None = None) -> Iterator[TextIO]:
    """A file that takes the place of `path`, or of its symlink's target, if the block ends well."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:64]}.{os.urandom(6).hex()}{_DRAFT_SUFFIX}")
    try:
        old = _regular_file(target)
        if mode is None and old is not None:
            mode = stat.S_IMODE(old.st_mode)
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(target)
        descriptor = _open_draft(draft, 0o666 if mode is None else 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            with suppress(OSError):  # some file systems have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield file
            file.flush()
            _inherit(descriptor, old, mode)
            os.fsync(descriptor)
            if not draft.exists():
                # Python follows the link in /proc only if it is also given a folder's descriptor,
                # which an absolute path then leaves unused.
                os.link(_OPEN_FILES / str(descriptor), draft, src_dir_fd=descriptor)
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


def _open_draft(draft: Path, mode: int) -> int:
    """Where Linux allows it the file has no name yet, so that a killed writer leaves nothing."""
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.open(draft.parent, os.O_WRONLY | os.O_TMPFILE, mode)
    return os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)


def _remove_abandoned_drafts(target: Path) -> None:
    """Remove the drafts that killed writers left in the folder. A live writer locks its own."""
    of_release_1_0 = re.compile(rf"\.{re.escape(target.name)}\.(partial|[0-9a-f]{{12}}\.tmp)")
    for path in target.parent.glob(".*"):
        is_ours = path.name.endswith(_DRAFT_SUFFIX)
        if not (is_ours or of_release_1_0.fullmatch(path.name)):
            continue
        with suppress(OSError):
            found = path.lstat()
            # A draft is empty until its writer has the lock, and release 1.0 took no lock.
            lock_tells = is_ours and found.st_size > 0
            if stat.S_ISREG(found.st_mode) and (lock_tells or time.time() - found.st_mtime > 3600):
                with path.open("rb") as draft:
                    fcntl.flock(draft, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    path.unlink()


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
