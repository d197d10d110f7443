"""Whom the server runs as. Postgres refuses root, and containers and CI often are."""

import os
import pwd
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from console.config import cache_dir

# For root without user namespaces: folders that another user can reach, as root's home is not.
SYSTEM_DATA = Path("/var/lib/lessondesk")
_SYSTEM_CACHE = Path("/var/cache/lessondesk")
_UNPRIVILEGED = "nobody"


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int
    wrapper: tuple[str, ...] = ()

    @property
    def is_other_user(self) -> bool:
        return self.uid != os.geteuid()

    @property
    def cache(self) -> Path:
        return _SYSTEM_CACHE if self.is_other_user else cache_dir()

    def run(
        self, command: Sequence[str | Path], stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """In a session of its own, so that a hang-up or Ctrl-C here never reaches the server."""
        other = self.is_other_user
        return subprocess.run(
            [*self.wrapper, *command],
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            cwd="/",
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", "TZ": "UTC"},
            user=self.uid if other else None,
            group=self.gid if other else None,
            extra_groups=[] if other else None,
            start_new_session=True,
        )


def account_for(data: Path) -> Account:
    """The account for this data folder, which need not exist yet."""
    if os.geteuid() != 0:
        return Account(os.geteuid(), os.getegid())
    if data.exists() and (owner := data.stat()).st_uid != 0:
        return Account(owner.st_uid, owner.st_gid)
    nobody = pwd.getpwnam(_UNPRIVILEGED)
    # Inside a user namespace the server sees itself as nobody, while its files stay root's.
    wrapper = ("unshare", "--user", f"--map-user={nobody.pw_uid}", f"--map-group={nobody.pw_gid}")
    disguised = Account(0, 0, wrapper)
    if shutil.which("unshare") and disguised.run(["true"]).returncode == 0:
        return disguised
    return Account(nobody.pw_uid, nobody.pw_gid)
