"""Finds an embedding model's files: in a folder, in the Hugging Face cache, or on the hub."""

import hashlib
import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
PROBE_SECONDS = 4


@dataclass(frozen=True)
class ModelFiles:
    tag: str
    model: Path
    tokenizer: Path


def find_model(name: str) -> ModelFiles:
    folder = Path(name).expanduser()
    if folder.is_dir() or name.startswith(("/", ".", "~")):
        return _in_folder(folder)
    if paths := _locate(lambda file: _cached(name, file)) or _locate(
        lambda file: _download(name, file)
    ):
        return ModelFiles(name, *paths)
    raise FileNotFoundError(f"the repository lacks {TOKENIZER_FILE} or an ONNX model")


def _locate(find: Callable[[str], Path | None]) -> tuple[Path, Path] | None:
    tokenizer = find(TOKENIZER_FILE)
    model = tokenizer and next(filter(None, map(find, MODEL_FILES)), None)
    return (model, tokenizer) if model and tokenizer else None


def _in_folder(folder: Path) -> ModelFiles:
    """Tagged by content, so that a moved folder keeps its vectors and a swapped model does not."""
    paths = _locate(lambda file: folder / file if (folder / file).is_file() else None)
    if not paths:
        raise FileNotFoundError(f"no folder with {TOKENIZER_FILE} and an ONNX model is there")
    with paths[0].open("rb") as model:
        digest = hashlib.file_digest(model, "sha256").hexdigest()
    return ModelFiles(f"sha256:{digest[:16]}", *paths)


def _cached(repository: str, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, file)
    return Path(found) if isinstance(found, str) else None


def _download(repository: str, file: str) -> Path | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    disable_progress_bars()
    with warnings.catch_warnings(action="ignore"):
        try:
            # A download retries for minutes when offline; this asks once.
            get_hf_file_metadata(hf_hub_url(repository, file), timeout=PROBE_SECONDS)
        except EntryNotFoundError:
            return None
        return Path(hf_hub_download(repository, file))
