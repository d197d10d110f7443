"""Installs conda-forge's Postgres and pgvector, once for all of a user's stores."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from console.errors import LessondeskError

# A data folder belongs to one major version, so changing this needs an upgrade step.
_PACKAGES = ["postgresql 17.*", "pgvector >=0.8"]
_PREFIX = "postgres-17"


def installed_programs(cache: Path, say: Callable[[str], None]) -> Path:
    """The folder that holds `postgres` and its tools."""
    prefix = cache / _PREFIX
    complete = prefix / ".complete"
    if not complete.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{_PREFIX}.lock"):
            if not complete.exists():
                # In a thread of its own, since the caller's may be running an event loop.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _install(prefix, cache / "packages", say)).result()
                complete.touch()
    return prefix / "bin"


async def _install(prefix: Path, downloads: Path, say: Callable[[str], None]) -> None:
    import rattler

    try:
        say("Finding Postgres 17 on conda-forge (first run only)…")
        records = await rattler.solve(
            ["conda-forge"],
            _PACKAGES,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) / 1e6
        say(f"Installing {len(records)} packages, {megabytes:.0f} MB…")
        await rattler.install(
            records, prefix, cache_dir=downloads, show_progress=os.isatty(1) and os.isatty(2)
        )
    except Exception as error:  # rattler's errors share no narrower base
        raise LessondeskError(
            "install_failed",
            f"Could not install Postgres: {' '.join(str(error).split())}",
            "The first run needs to reach conda-forge; or set database_url to a server you have.",
        ) from None
