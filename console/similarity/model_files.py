"""Finds an embedding model's files: in a folder, in the Hugging Face cache, or on the hub."""

import hashlib
import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
PROBE_SECONDS = 4
# A new commit of a repository may give other vectors. schema/functions/team/model.sql has this too.
PINNED_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
_FOLDER_TAG = "sha256:"


@dataclass(frozen=True)
class ModelFiles:
    """`tag` is stored with each vector. `revision` is a repository's commit; a folder has none."""

    tag: str
    model: Path
    tokenizer: Path
    revision: str | None = None


def find_model(name: str, revision: str | None = None) -> ModelFiles:
    """Without a revision, a repository is taken at its pinned one, or else at its main branch."""
    if _is_folder(name):
        return _in_folder(Path(name).expanduser())
    revision = revision or PINNED_REVISIONS.get(name)
    for find in (_cached, _download):
        if paths := _locate(partial(find, name, revision)):
            model, tokenizer = paths
            # The cache names a snapshot's folder after its commit.
            return ModelFiles(name, model, tokenizer, tokenizer.parent.name)
    raise FileNotFoundError(
        f"the repository lacks {TOKENIZER_FILE} or an ONNX model"
        + (f" at revision {revision}" if revision else "")
    )


def model_tag(name: str) -> str | None:
    """The tag of a model's vectors, found with no download. None for a folder with no model."""
    try:
        return find_model(name).tag if _is_folder(name) else name
    except (OSError, RuntimeError):  # `expanduser` raises RuntimeError for an unknown user.
        return None


def is_folder_tag(tag: str) -> bool:
    return tag.startswith(_FOLDER_TAG)


def _is_folder(name: str) -> bool:
    return name.startswith(("/", ".", "~")) or Path(name).is_dir()


def _locate(find: Callable[[str], Path | None]) -> tuple[Path, Path] | None:
    tokenizer = find(TOKENIZER_FILE)
    model = tokenizer and next(filter(None, map(find, MODEL_FILES)), None)
    return (model, tokenizer) if model and tokenizer else None


def _in_folder(folder: Path) -> ModelFiles:
    """Tagged by content, so that a moved folder keeps its vectors and a swapped model does not."""
    paths = _locate(lambda file: folder / file if (folder / file).is_file() else None)
    if not paths:
        raise FileNotFoundError(f"no folder with {TOKENIZER_FILE} and an ONNX model is there")
    model, tokenizer = paths
    return ModelFiles(_FOLDER_TAG + _digest(model, model.stat().st_ctime_ns)[:16], model, tokenizer)


@lru_cache(maxsize=4)
def _digest(path: Path, _changed_at: int) -> str:
    """Cached until the file changes, since every write and search asks for the tag."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _cached(repository: str, revision: str | None, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


def _download(repository: str, revision: str | None, file: str) -> Path | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    disable_progress_bars()
    with warnings.catch_warnings(action="ignore"):
        try:
            # A download retries for minutes when offline; this asks once.
            url = hf_hub_url(repository, file, revision=revision)
            get_hf_file_metadata(url, timeout=PROBE_SECONDS)
        except EntryNotFoundError:
            return None
        return Path(hf_hub_download(repository, file, revision=revision))
