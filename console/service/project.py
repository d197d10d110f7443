"""Which project a folder belongs to. Its name is the topic of its rules."""

from pathlib import Path

from console.config import Settings


def checkout_root(folder: Path) -> Path:
    """The top of the repository that holds `folder`, or else `folder` itself."""
    folder = folder.resolve()
    return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder)


def project_name(settings: Settings, folder: Path) -> str:
    return settings.project or checkout_root(folder).name
