"""Times storing vectors and clustering them, in a throw-away store.

    python benchmarks/clustering.py [--lessons 100000]

The texts and vectors are made up, so that the model's time is left out: one lesson in ten repeats
an earlier one, and one in fifty changes its number. The scan is the product's own, end to end, in
a process of its own so that its peak memory can be read.
"""

import argparse
import asyncio
import multiprocessing
import os
import random
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from console.config import Settings
from console.evaluation.labelled import scratch_service
from console.service.client import Service
from console.service.models import Draft, Outcome, ScanReport
from console.service.scan import scan
from console.service.scan_store import ScanItem, ScanStore
from console.setup.connect import open_service
from console.similarity.vector_index import Vectors

WIDTH = 384
SYLLABLES = [first + second for first in "bdfgklmprstv" for second in "aeiou"]


def original_of(number: int) -> int:
    if number % 10 == 9 or number % 50 == 8:
        return random.Random(number).randrange(number // 10 + 1) * 10
    return number


def text_of(number: int) -> str:
    rng = random.Random(original_of(number))
    words = ["".join(rng.choices(SYLLABLES, k=rng.choice((2, 2, 3)))) + "x" for _ in range(18)]
    seconds = 300 if number % 50 == 8 else 30
    opening = "Always use" if number % 10 == 9 else "Use"
    return (
        f"{opening} the {' '.join(words[:6])}. The {' '.join(words[6:12])} waits {seconds} s. "
        f"It is {' '.join(words[12:])}."
    )


def vector_of(number: int) -> Vectors:
    vector = np.random.default_rng(original_of(number)).standard_normal(WIDTH)
    vector += 0.2 * np.random.default_rng([number, 1]).standard_normal(WIDTH)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


async def fill(service: Service, count: int) -> dict[str, int]:
    """Returns each text's number."""
    texts = [text_of(number) for number in range(count)]
    for start in range(0, count, 500):
        rows = [
            {"body": text, "import_key": str(number)}
            for number, text in enumerate(texts[start : start + 500], start)
        ]
        await service.session.write("import_lessons", Outcome, needs="admin", lessons=rows)
    return {text: number for number, text in enumerate(texts)}


async def store_vectors(store: ScanStore, embed: Callable[[ScanItem], Vectors]) -> float:
    """Returns the seconds taken, without the time spent making up vectors."""
    started, making = time.perf_counter(), 0.0
    async for items in store.unembedded():
        before = time.perf_counter()
        vectors = np.array([embed(item) for item in items])
        making += time.perf_counter() - before
        await store.save_vectors(items, vectors)
    return time.perf_counter() - started - making


def timed_scan(settings: Settings) -> tuple[float, float, ScanReport]:
    async def run() -> ScanReport:
        async with open_service(settings) as service:
            return await scan(service)

    started = time.perf_counter()
    report = asyncio.run(run())
    # getrusage would not do, because a child process inherits its parent's peak.
    peak_kb = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return time.perf_counter() - started, int(peak_kb) / 1024, report


def show_scan(name: str, settings: Settings) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        seconds, megabytes, report = process.submit(timed_scan, settings).result()
    print(f"{name}: {seconds:.1f} s, {megabytes:.0f} MB ({report})", flush=True)


async def main(count: int) -> None:
    async with scratch_service(Settings(), print) as service:
        embedder = await service.meaning.embedder(insist=True)
        if embedder is None:
            raise SystemExit("The benchmark needs the embedding model.")
        numbers = await fill(service, count)
        store = ScanStore(service.session, embedder.name)
        seconds = await store_vectors(store, lambda item: vector_of(numbers[item.full_text]))
        print(f"storing {count:,} vectors: {seconds:.1f} s", flush=True)

        show_scan("clustering", service.settings)
        show_scan("nothing changed", service.settings)
        for number in range(count, count + 10):
            await service.writing.remember(Draft(body=text_of(number)), force=True)
        show_scan("ten new lessons", service.settings)
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time storing vectors and clustering them.")
    parser.add_argument("--lessons", type=int, default=100_000)
    asyncio.run(main(parser.parse_args().lessons))
