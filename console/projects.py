"""Which project a folder belongs to. Its name is the topic of its rules."""

from pathlib import Path

from console.config import Settings, data_dir

_DEMO_PROJECT = "SHOP"


def checkout_root(folder: Path) -> Path:
    """The top of the repository that holds `folder`, or else `folder` itself."""
    folder = folder.resolve()
    return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder)


def rules_root(settings: Settings, folder: Path) -> Path:
    """The folder that holds `.quibbler`. The demo's sample rules never enter a real checkout."""
    return data_dir() / "demo-checkout" if settings.demo else checkout_root(folder)


def project_name(settings: Settings, folder: Path) -> str:
    if settings.demo:
        return settings.project or _DEMO_PROJECT
    return settings.project or _repository_name(checkout_root(folder))


def _repository_name(root: Path) -> str:
    """A linked worktree has its main repository's name, so that they share their rules."""
    try:
        pointer = (root / ".git").read_text(encoding="utf-8")
    except (OSError, UnicodeError):
        return root.name
    main, linked, _ = pointer.removeprefix("gitdir:").strip().rpartition("/worktrees/")
    if not linked:
        return root.name
    repository = (root / main).resolve()
    return repository.parent.name if repository.name == ".git" else repository.stem
