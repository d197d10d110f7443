"""What a folder shows of its project. The store turns that into a topic: see `service.projects`."""

import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

from console.config import Settings, data_dir
from console.errors import LessondeskError
from console.files.edited import EditedFile

RULES_PATH = Path(".quibbler/rules.md")

_GIT_SECONDS = 3
# Git sets these for its own hooks, and they would make it answer for another folder.
_GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
_MOST_CLONES_OF_CLONES = 4
_MARKED_ID = re.compile(r"<!-- lessondesk ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}) r\d")
_SCP_LIKE = re.compile(r"(?:[^/]*@)?(?P<host>\[[^/\]]+\]|[^/:@]+):(?P<path>.*)")


def checkout_root(folder: Path) -> Path:
    """The top of the repository that holds `folder`, or else `folder` itself."""
    folder = folder.resolve()
    nearest = _nearest_repository(folder)
    if nearest is None:
        return folder
    top = _git(folder, "rev-parse", "--show-toplevel")
    return Path(top) if top else nearest


def rules_root(settings: Settings, folder: Path) -> Path:
    """The folder that holds `.quibbler`. The demo's sample rules never enter a real checkout."""
    return data_dir() / "demo-checkout" if settings.demo else checkout_root(folder)


def folder_name(root: Path) -> str:
    """A linked worktree has its main repository's name. This needs no git, which may be missing."""
    try:
        pointer = (root / ".git").read_text(encoding="utf-8")
    except (OSError, UnicodeError):
        pointer = ""
    main, linked, _ = pointer.removeprefix("gitdir:").strip().rpartition("/worktrees/")
    name = root.name
    if linked:
        repository = (root / main).resolve()
        name = repository.parent.name if repository.name.startswith(".") else repository.stem
    return os.fsencode(name).decode(errors="replace")


def marked_rule_ids(root: Path) -> list[str]:
    """The rules that a sync wrote into the rules file. A sync reports a file it cannot read."""
    try:
        return sorted(set(_MARKED_ID.findall(EditedFile.read(root / RULES_PATH).text)))
    except LessondeskError:
        return []


def is_rules_file_untracked(root: Path) -> bool:
    """True of an ignored file too. False where git gives no answer."""
    return bool(_git(root, "ls-files", "--others", "--", str(RULES_PATH)))


def origin_of(root: Path) -> tuple[Path, list[str]]:
    """The repository that speaks for a checkout, and its remotes as `remote_name` spells them.

    That is the checkout itself, unless it was cloned from another checkout on this machine.
    """
    for _ in range(_MOST_CLONES_OF_CLONES):
        urls = _remote_urls(root)
        paths = [path for url in urls if (path := _local_path(url, root))]
        names = [name for url in urls if (name := remote_name(url))]
        names += [path.as_posix().removesuffix(".git") for path in filter(_is_bare, paths)]
        sources = [path for path in paths if os.path.exists(path / ".git")]  # noqa: PTH110
        if names or not sources or not _git(sources[0], "rev-parse", "--git-dir"):
            return root, names
        root = sources[0]
    return root, []


def first_commits(root: Path) -> list[str]:
    """The commit that each branch starts from, oldest first. A shallow clone has no true one."""
    if _git(root, "rev-parse", "--is-shallow-repository") != "false":
        return []
    # By first parents only, so that merging another repository's history changes nothing.
    starts = ("--max-parents=0", "--first-parent", "--reverse", "--ignore-missing")
    return _git(root, "rev-list", *starts, "--branches", "HEAD", "--").split()


def remote_name(url: str) -> str | None:
    """`host/path`, which is the same for every spelling of a remote and holds no credential.

    None for a local path, and for an address in which a credential cannot be told from the rest.
    """
    url = re.sub(r"^\w+::(?=[\w+-]+://)", "", url)  # a remote helper's name, as in hg::https://
    if "://" not in url:
        scp_like = _SCP_LIKE.fullmatch(url)
        if not scp_like or scp_like["path"].startswith(":"):
            return None
        url = f"ssh://{scp_like['host']}/{scp_like['path']}"
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port  # a port that is no number is part of a password
    except ValueError:
        return None
    if not host or parts.scheme == "file" or re.search(r"\s", url):
        return None
    if "@" in parts.path.replace("/@", "/") + parts.query + parts.fragment:
        return None
    # The large hosts put ssh under another host name, or one of the two under another path.
    host = re.sub(r"^(?:ssh|altssh|www)\.(?=.*\.)", "", host)
    path = "/".join(filter(None, unquote(parts.path).lower().split("/")))
    path = re.sub(r"^(?:v3|scm)/(?=.*/)|^~/|_git/|/?\.git$", "", path)
    return f"{host}/{path}".rstrip("/")


def _remote_urls(root: Path) -> list[str]:
    """That of `origin`, or else those of all remotes. Git applies `insteadOf` to them."""
    urls = dict(re.findall(r"^(\S+)\t(.+) \(fetch\)", _git(root, "remote", "-v"), re.MULTILINE))
    return [urls["origin"]] if "origin" in urls else list(urls.values())


def _local_path(url: str, root: Path) -> Path | None:
    if url.startswith("file://"):
        url = unquote(url.removeprefix("file://"))
        if not url.startswith("/"):
            return None
    elif ":" in url.partition("/")[0]:
        return None
    path = Path(os.path.realpath(root / url))
    return path.parent if path.name in (".git", ".bare") else path


def _is_bare(path: Path) -> bool:
    """The name decides for a repository that is out of reach, as on a disk that is not mounted."""
    return path.suffix == ".git" or os.path.isfile(path / "HEAD")  # noqa: PTH113


def _nearest_repository(folder: Path) -> Path | None:
    return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), None)


def _git(folder: Path, *arguments: str) -> str:
    """What git prints. That is nothing when git is missing, is too slow, or refuses the folder."""
    try:
        if _nearest_repository(folder) is None:
            return ""
        done = subprocess.run(
            ["git", "--no-replace-objects", *arguments],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name not in _GIT_LOCATIONS},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout).removesuffix("\n")
