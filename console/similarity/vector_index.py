"""Finds the vectors above a cosine among many, without measuring every pair in full.

Pairs are first measured in a random quarter of the dimensions, and in full only if they come within
`_MARGIN` of the floor there. That is some five standard deviations, so hardly a pair is missed.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

Vectors = NDArray[np.float32]

_SKETCH_WIDTH = 96
_MARGIN = 0.18
_SLAB_ROWS = 2048


class VectorIndex:
    """Unit vectors, numbered as they are added. They lie in slabs, so growing copies none."""

    def __init__(self) -> None:
        # These products are small. Split over threads they take many times longer on a busy
        # machine, where each waits for the slowest, and they would crowd out the console.
        threadpool_limits(1, "blas")
        self._size = 0
        self._slabs: list[tuple[NDArray[np.float16], Vectors]] = []

    def __getitem__(self, number: int) -> Vectors:
        slab, row = divmod(number, _SLAB_ROWS)
        return np.asarray(self._slabs[slab][0][row], dtype=np.float32)

    def add(self, vectors: Vectors) -> None:
        while len(vectors):
            start = self._size % _SLAB_ROWS
            part, vectors = vectors[: _SLAB_ROWS - start], vectors[_SLAB_ROWS - start :]
            sketched = _sketch(part)
            if start == 0:
                self._slabs.append(
                    (
                        np.empty((_SLAB_ROWS, part.shape[1]), dtype=np.float16),
                        np.empty((_SLAB_ROWS, sketched.shape[1]), dtype=np.float32),
                    )
                )
            whole, sketches = self._slabs[-1]
            whole[start : start + len(part)] = part
            sketches[start : start + len(part)] = sketched
            self._size += len(part)

    def search(
        self, queries: Vectors, floor: float
    ) -> Iterator[tuple[int, NDArray[np.intp], Vectors]]:
        """A query's row, with the numbers and cosines of vectors that reach the floor, by slab."""
        sketched = _sketch(queries)
        for slab, (whole, sketches) in enumerate(self._slabs):
            first = slab * _SLAB_ROWS
            rough = sketched @ sketches[: self._size - first].T
            rows = np.flatnonzero(rough.max(axis=1) >= floor - _MARGIN)
            if not len(rows):
                continue
            columns = np.flatnonzero(rough[rows].max(axis=0) >= floor - _MARGIN)
            cosines = queries[rows] @ whole[columns].astype(np.float32).T
            for hit in np.flatnonzero(cosines.max(axis=1) >= floor):
                close = cosines[hit] >= floor
                yield int(rows[hit]), first + columns[close], cosines[hit][close]


def _sketch(vectors: Vectors) -> Vectors:
    sketched = vectors @ _projection(vectors.shape[1])
    lengths = np.linalg.norm(sketched, axis=1, keepdims=True)
    return np.asarray(sketched / np.maximum(lengths, 1e-9), dtype=np.float32)


@cache
def _projection(width: int) -> Vectors:
    noise = np.random.default_rng(0).standard_normal((width, min(width, _SKETCH_WIDTH)))
    return np.linalg.qr(noise).Q.astype(np.float32)
