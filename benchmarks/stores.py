"""Builds the benchmark's stores from a corpus of sentences, and keeps them between runs."""

import gzip
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from console.config import Settings, cache_dir
from console.service.client import Service
from console.service.models import Draft
from console.setup.connect import open_service
from console.setup.owner import connect_as_owner, create_team
from tests.support.site import Site

FOLDER = cache_dir() / "bench"
LESSONDESK = str(Path(sys.executable).with_name("lessondesk"))
PENDING = 5000
CATEGORIES = ["architecture", "workflow", "tooling", "testing", "deployment", "pitfall"]
KINDS = ["note", "note", "learning", "research", "decision"]


def read_sentences(corpus: Path) -> list[str]:
    """The corpus is JSON Lines with a `text` in each, and may be gzipped."""
    opener = gzip.open if corpus.suffix == ".gz" else open
    with opener(corpus, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"].strip().rstrip(".") + "." for line in lines]


def lesson_rows(sentences: list[str], count: int, seed: int = 1) -> Iterator[dict[str, object]]:
    """Makes lessons of three sentences each, all in one topic."""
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


class Store:
    """An embedded store that also has Supabase's roles, so that PostgREST can serve it."""

    def __init__(self, sentences: list[str], size: int) -> None:
        self.sentences = sentences
        self.size = size
        self.home = FOLDER / str(size)
        self.site = Site(self.home / "store")
        self.environment = {
            **{name: value for name, value in os.environ.items() if "LESSONDESK" not in name},
            "LESSONDESK_HOME": str(self.home),
        }
        self._built_file = self.home / "built.json"

    def service(self) -> Service:
        store = self.site.store
        reach = {"database_url": store.client_url, "api_key": store.admin_key()}
        return open_service(Settings(backend="postgres", **reach), patience=60)

    async def build(self) -> dict[str, float]:
        """The seconds that each step took. A step that an earlier run finished is not repeated."""
        self.site.start(durable=True)
        if not self.site.store.key_file.exists():
            with connect_as_owner(self.site.store.owner_url()) as owner:
                self.site.store.keep_admin_key(create_team(owner, "Benchmark", "lead").api_key)
        built = json.loads(self._built_file.read_text()) if self._built_file.exists() else {}
        for name, step in [("import", self._import), ("queue", self._queue), ("scan", self._scan)]:
            if name not in built:
                print(f"Building {self.size:,}: {name}", file=sys.stderr)
                built[name] = await step()
                self._built_file.write_text(json.dumps(built))
        with self.site.superuser() as server:
            server.execute("vacuum analyze")
        return built

    def timed_command(self, *arguments: str) -> float:
        started = time.perf_counter()
        command = [LESSONDESK, *arguments]
        subprocess.run(command, env=self.environment, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started

    async def _import(self) -> float:
        file = self.home / "lessons.jsonl"
        rows = lesson_rows(self.sentences, self.size)
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self.timed_command("import", str(file))

    async def _queue(self) -> float:
        """Every second submission is a stored lesson with a sentence more; the rest are new."""
        chance = random.Random(2)
        stored = [str(row["body"]) for row in lesson_rows(self.sentences, PENDING)]
        started = time.perf_counter()
        async with self.service() as service:
            await service.meaning.embedder(insist=True)
            for number in range((await service.session.pulse()).pending, PENDING):
                more = chance.sample(self.sentences, 3)
                body = " ".join([stored[number], more[0]] if number % 2 else more)
                await service.writing.remember(Draft(body=body), queue=True)
        return time.perf_counter() - started

    async def _scan(self) -> float:
        return self.timed_command("scan", "--limit", "1")
