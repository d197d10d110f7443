"""Cuts an import into calls that each end within the store's three-second timeout."""

from collections.abc import Iterable, Iterator
from typing import Any

BATCH_ROWS = 500
BATCH_BYTES = 250_000

Item = tuple[str, dict[str, Any]]
"""A row's place in its source, and what is sent for it."""


def batched(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        item_size = len(repr(item[1]).encode())
        if len(batch) == BATCH_ROWS or (batch and size + item_size > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += item_size
    if batch:
        yield batch
