"""Groups duplicate lessons into clusters, a block of lessons at a time.

A cluster's first lesson is its leader. Each lesson joins the closest leader that it repeats, or
becomes a leader. Lessons are compared only with leaders, so a cluster cannot drift through a chain
of near matches, and new lessons never move old ones.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray

from console.similarity.scan_conflicts import is_reported
from console.similarity.sentences import content_keys
from console.similarity.vector_index import VectorIndex, Vectors
from console.similarity.verdicts import judge

# Below this cosine a pair is not judged at all.
FLOOR = 0.8
WORDS_FLOOR = 0.65
# Judging is the slow part, so a lesson is judged against this many leaders at most.
MAX_CANDIDATES = 3
_MAX_CONSIDERED = 100
# Lessons that share only a title are offered last.
TITLE_CERTAINTY = 0.5


def title_words(title: str) -> str:
    """The same for titles of the same words: "Caching: Redis caching" and "Redis caching"."""
    return " ".join(sorted({word.strip(":,.") for word in title.split()}))


@dataclass(frozen=True, slots=True)
class Entry:
    """A lesson. Only those of one `scope` are compared, and never those kept `apart`."""

    id: str
    scope: str
    title: str
    apart: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    cosine: float
    same_title: bool = False


@dataclass(slots=True)
class Placement:
    """Where a lesson belongs. A leader names itself. `conflicts` has a certainty by id."""

    id: str
    leader_id: str
    certainty: float = 1.0
    conflicts: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Block:
    """Lessons to place, each with the leaders from before this block that are close to it."""

    entries: Sequence[Entry]
    vectors: Vectors
    candidates: list[list[Candidate]]

    @property
    def leader_ids(self) -> set[str]:
        return {candidate.id for found in self.candidates for candidate in found}


class Clusterer:
    """Holds the leaders' vectors but no text: `place` is given the few texts that it needs."""

    def __init__(self, *, by_words: bool = False) -> None:
        self._by_words = by_words
        self._floor = WORDS_FLOOR if by_words else FLOOR
        self._index = VectorIndex()
        self._leaders: list[Entry] = []
        self._known: set[str] = set()
        self._by_title: dict[str, list[int]] = {}

    def add_leaders(self, entries: Sequence[Entry], vectors: Vectors) -> None:
        rows = [row for row, entry in enumerate(entries) if entry.id not in self._known]
        self._index.add(vectors[rows])
        for row in rows:
            self._by_title.setdefault(entries[row].title, []).append(len(self._leaders))
            self._leaders.append(entries[row])
            self._known.add(entries[row].id)

    def survey(self, entries: Sequence[Entry], vectors: Vectors) -> Block:
        """Find the leaders that are close to these lessons or share their titles."""
        found: list[list[Candidate]] = [[] for _ in entries]
        for row, numbers, cosines in self._index.search(vectors, self._floor):
            found[row] += _closest(entries[row], self._leaders, numbers, cosines)
        for row, entry in enumerate(entries):
            found[row] += [
                Candidate(self._leaders[n].id, float(self._index[n] @ vectors[row]), True)
                for n in _first_allowed(entry, self._leaders, self._by_title.get(entry.title, []))
            ]
        return Block(entries, vectors, [_shortlist(candidates) for candidates in found])

    def place(self, block: Block, texts: Mapping[str, str]) -> list[Placement]:
        """`texts` has the block's lessons and its `leader_ids`, except those removed meanwhile."""
        entries, cosines = block.entries, block.vectors @ block.vectors.T
        leads = np.zeros(len(entries), dtype=bool)
        by_title: dict[str, list[int]] = {}
        placements = []
        for row, entry in enumerate(entries):
            candidates = [each for each in block.candidates[row] if each.id in texts]
            near = np.flatnonzero(leads & (cosines[row] >= self._floor))
            candidates += _closest(entry, entries, near, cosines[row, near])
            candidates += [
                Candidate(entries[n].id, float(cosines[row, n]), True)
                for n in _first_allowed(entry, entries, by_title.get(entry.title, []))
            ]
            placements.append(self._place(entry, _shortlist(candidates), texts))
            if placements[-1].leader_id == entry.id:
                leads[row] = True
                by_title.setdefault(entry.title, []).append(row)
        self.add_leaders(list(compress(entries, leads)), block.vectors[leads])
        return placements

    def _place(
        self, entry: Entry, candidates: list[Candidate], texts: Mapping[str, str]
    ) -> Placement:
        placement = Placement(entry.id, entry.id)
        for candidate in candidates:
            old, new = texts[candidate.id], texts[entry.id]
            certainty = self._certainty(old, new, candidate.cosine)
            if certainty is None and not candidate.same_title and self._by_words:
                continue
            cosine = None if self._by_words else candidate.cosine
            verdict = judge(old, new, close=certainty is not None, cosine=cosine).verdict
            if verdict == "conflict":
                if is_reported(old, new):
                    placement.conflicts[candidate.id] = min(max(candidate.cosine, 0), 1)
            elif verdict == "duplicate" or candidate.same_title:
                repeats = verdict == "duplicate"
                placement.leader_id = candidate.id
                placement.certainty = certainty if repeats and certainty else TITLE_CERTAINTY
                # The leader has the same conflicts, and they are reported for it alone.
                placement.conflicts.clear()
                break
        return placement

    def _certainty(self, old: str, new: str, cosine: float) -> float | None:
        """How surely the texts say one thing; None when they are not close enough to offer."""
        if old.casefold().split() == new.casefold().split():
            return 1.0
        ours, theirs = content_keys(old), content_keys(new)
        overlap = len(ours & theirs) / (len(ours | theirs) or 1)
        if self._by_words:
            return min(overlap, 0.99) if overlap >= 0.6 else None
        return (
            min(cosine, 0.99)
            if cosine >= _cosine_for_duplicate(min(len(ours), len(theirs)))
            else None
        )


def _closest(
    entry: Entry, leaders: Sequence[Entry], numbers: NDArray[np.intp], cosines: Vectors
) -> list[Candidate]:
    if not len(numbers):
        return []
    order = np.argsort(-cosines)[: _MAX_CONSIDERED + len(entry.apart)]
    cosine_of = dict(zip(numbers[order].tolist(), cosines[order].tolist(), strict=True))
    return [
        Candidate(leaders[n].id, cosine_of[n]) for n in _first_allowed(entry, leaders, cosine_of)
    ]


def _first_allowed(entry: Entry, leaders: Sequence[Entry], numbers: Iterable[int]) -> list[int]:
    allowed = (
        n for n in numbers if leaders[n].scope == entry.scope and leaders[n].id not in entry.apart
    )
    return list(islice(allowed, MAX_CANDIDATES))


def _cosine_for_duplicate(words: int) -> float:
    """Short texts need a higher cosine, since one shared word brings them close."""
    return 0.88 if words < 8 else 0.82


def _shortlist(candidates: list[Candidate]) -> list[Candidate]:
    """The closest few, and the closest of the same title, each once."""
    once = {each.id: each for each in sorted(candidates, key=lambda each: each.same_title)}
    ranked = sorted(once.values(), key=lambda each: -each.cosine)
    same_title = [each for each in ranked[MAX_CANDIDATES:] if each.same_title]
    return ranked[:MAX_CANDIDATES] + same_title[:1]
