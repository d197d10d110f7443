import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from console.errors import LessondeskError
from console.similarity.embeddings import load_embedder, text_to_compare
from console.similarity.model_files import find_model
from tests.support.models import MODEL, REVISION, copy_model


@pytest.fixture(scope="module")
def embedder():
    return load_embedder(MODEL)


def test_a_text_has_one_vector_alone_or_among_others(embedder):
    [alone] = embedder.embed(["Pin the Node version"])
    together = embedder.embed(["Pin the Node version", "A much longer text about queues. " * 9])
    assert np.array_equal(alone, together[0])
    assert np.linalg.norm(together, axis=1) == pytest.approx(1)


def test_the_end_of_a_long_lesson_counts(embedder):
    opening = "The deploy script copies the build to each server in turn. " * 30
    first, second = embedder.embed([opening + "Cats purr. " * 80, opening + "Tax is due. " * 80])
    assert first @ second < 0.95


@pytest.mark.parametrize(
    "text", ["Очередь писем чистится ночью", "发布前必须清理构建缓存", "🙂 !!", ""]
)
def test_a_text_that_the_model_cannot_read_has_no_vector(embedder, text):
    assert not embedder.embed([text]).any()


def test_a_foreign_word_does_not_make_a_text_unreadable(embedder):
    assert embedder.embed(["The label 缓存 is cut off on narrow screens"]).any()


def test_a_folder_is_tagged_by_its_content(embedder, tmp_path):
    here = load_embedder(copy_model(tmp_path / "here"))
    assert here.name == find_model(copy_model(tmp_path / "there")).tag
    assert np.array_equal(here.embed(["Lint first"]), embedder.embed(["Lint first"]))


def test_the_default_model_stays_at_its_revision_when_main_moves(tmp_path, monkeypatch):
    cached = tmp_path / f"models--{MODEL.replace('/', '--')}"
    for commit in (REVISION, "b" * 40):
        copy_model(cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("b" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert find_model(MODEL).revision == REVISION


@pytest.mark.parametrize("files", [(), ("model.onnx", "tokenizer.json")])
def test_an_empty_or_broken_folder_is_unavailable(tmp_path, files):
    for name in files:
        (tmp_path / name).write_text("broken")
    with pytest.raises(LessondeskError, match=str(tmp_path)) as error:
        load_embedder(str(tmp_path))
    assert error.value.code == "model_unavailable"


LOAD = f"""
from console.errors import LessondeskError
from console.similarity.embeddings import load_embedder
try:
    print(load_embedder({MODEL!r}).name)
except LessondeskError as error:
    print(error.code)
"""


@pytest.mark.parametrize(("cached", "outcome"), [(True, MODEL), (False, "model_unavailable")])
def test_offline_the_cache_serves_or_loading_fails_quietly(embedder, tmp_path, cached, outcome):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}", "no_proxy": "*"}
        cache = {} if cached else {"HF_HUB_CACHE": str(tmp_path)}
        result = subprocess.run(
            [sys.executable, "-c", LOAD],
            env={**os.environ, **hub, **cache},
            capture_output=True,
            text=True,
            timeout=60,
        )
    assert (result.stdout.strip(), result.stderr) == (outcome, "")


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (None, "Lint before  pushing\nUse the hook"),
        ("lint before push…", "Lint before  pushing\nUse the hook"),
        ("Git habits", "Git habits\nLint before  pushing\nUse the hook"),
    ],
)
def test_a_title_counts_unless_it_only_begins_the_body(title, expected):
    assert text_to_compare(title, "Lint before  pushing", "Use the hook") == expected
