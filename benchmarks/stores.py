"""Builds the benchmark's stores from a corpus of sentences, and keeps them between runs."""

import gzip
import json
import random
from collections.abc import Iterator
from pathlib import Path

CATEGORIES = ["architecture", "workflow", "tooling", "testing", "deployment", "pitfall"]
KINDS = ["note", "note", "learning", "research", "decision"]


def read_sentences(corpus: Path) -> list[str]:
    """The corpus is JSON Lines with a `text` in each, and may be gzipped."""
    opener = gzip.open if corpus.suffix == ".gz" else open
    with opener(corpus, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"].strip().rstrip(".") + "." for line in lines]


def lesson_rows(sentences: list[str], count: int, seed: int = 1) -> Iterator[dict[str, object]]:
    """Three sentences a lesson, all in one topic."""
    chance = random.Random(seed)
    for number in range(count):
        yield {
            "id": f"bench-{seed}-{number}",
            "body": " ".join(chance.sample(sentences, 3)),
            "kind": chance.choice(KINDS),
            "category": chance.choice(CATEGORIES),
            "tags": [f"tag{int(chance.paretovariate(0.7)) % 200}" for _ in range(2)],
            "confidence": chance.randint(4, 20) / 20,
        }
