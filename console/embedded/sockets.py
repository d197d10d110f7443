"""Where a store's socket lives. A socket's path holds about 100 bytes, so not in the store."""

import hashlib
import itertools
import os
import stat
from pathlib import Path

SOCKET_NAME = ".s.PGSQL.5432"


def socket_folder(data: Path, store_id: str) -> Path:
    """The same for a store after every reboot, and another for a copy of it.

    Anyone can make a folder in /tmp, so a name that someone else has taken is passed over.
    """
    digest = hashlib.sha256(os.fsencode(data.resolve()) + store_id.encode()).hexdigest()[:12]
    owner = data.stat().st_uid
    names = (Path("/tmp") / f"lessondesk-{digest}-{attempt}" for attempt in itertools.count())
    return next(folder for folder in names if _is_free_or_own(folder, owner))


def open_socket_folder(folder: Path, data: Path, *, shared: bool) -> None:
    """Make the folder if need be, and let other users in only when the store is shared."""
    owner = data.stat()
    if not folder.exists():
        folder.mkdir(mode=0o700)
        if owner.st_uid != os.geteuid():
            os.chown(folder, owner.st_uid, owner.st_gid)
    folder.chmod(0o755 if shared else 0o700)


def _is_free_or_own(folder: Path, owner: int) -> bool:
    try:
        found = folder.lstat()
    except FileNotFoundError:
        return True
    return stat.S_ISDIR(found.st_mode) and found.st_uid == owner
