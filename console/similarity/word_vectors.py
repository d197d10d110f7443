"""Vectors made of words alone, for when there is no model or it cannot read a text.

Each word is hashed to a few signed slots, so the cosine of two vectors estimates the share of
words that their texts have in common, and one clustering serves both kinds of vector.
"""

import hashlib
import struct
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from console.similarity.sentences import content_keys

WIDTH = 256


class WordEmbedder:
    name = "words"

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.zeros((len(texts), WIDTH), dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            keys = content_keys(text) or {" ".join(text.casefold().split())}
            slots = np.bincount([s for key in keys for s in _slots(key)], minlength=2 * WIDTH)
            vector += slots[:WIDTH] - slots[WIDTH:]
            vector /= np.linalg.norm(vector) or 1
        return vectors


@lru_cache(maxsize=50_000)
def _slots(key: str) -> tuple[int, ...]:
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=10).digest()
    return tuple(number % (2 * WIDTH) for number in struct.unpack("<5H", digest))
