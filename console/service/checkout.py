"""The working copy that rules are kept for."""

from dataclasses import dataclass
from pathlib import Path

from console.config import Settings, data_dir
from console.files.rules_file import RULES_PATH


@dataclass(frozen=True)
class Checkout:
    root: Path
    project: str

    @property
    def rules_file(self) -> Path:
        return self.root / RULES_PATH


def find_checkout(settings: Settings, folder: Path | None = None) -> Checkout:
    """The repository around `folder`, else the folder itself. Sample rules never enter one."""
    root = repository_root(folder or Path.cwd())
    project = project_topic(settings.project or _repository_name(root))
    return Checkout(data_dir() / "demo-checkout" if settings.demo else root, project)


def repository_root(folder: Path) -> Path:
    folder = folder.resolve()
    return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder)


def project_topic(name: str) -> str:
    return " ".join(name.split()).upper() or "GENERAL"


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
