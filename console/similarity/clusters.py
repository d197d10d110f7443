"""Leader clustering, a block of lessons at a time.

Each lesson joins the closest leader that it repeats, or becomes a leader. Nobody joins a member,
so clusters cannot chain, and what is settled stays settled when more lessons arrive.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from console.similarity.reading import content_keys
from console.similarity.verdicts import judge

Vectors = NDArray[np.float32]

# Below this cosine a pair is not read at all.
FLOOR = 0.8
WORDS_FLOOR = 0.65
# Reading is the dear part, so a lesson is read against this many leaders at most.
MAX_CANDIDATES = 3
# Lessons that share only a title are offered last.
TITLE_CERTAINTY = 0.5
_COLUMNS = 4096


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
    """Where a lesson belongs. A leader is its own; `conflicts` maps lessons to a certainty."""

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
        self._ids: list[str] = []
        self._rows: dict[str, int] = {}
        self._titles: dict[tuple[str, str], list[int]] = {}
        self._scope_numbers: dict[str, int] = {}
        # Slabs of a fixed size, so that growing never copies, nor doubles the memory.
        self._slabs: list[tuple[Vectors, NDArray[np.int32]]] = []

    def add_leaders(self, entries: Sequence[Entry], vectors: Vectors) -> None:
        for entry, vector in zip(entries, vectors, strict=True):
            if entry.id not in self._rows:
                self._add_leader(entry, vector)

    def survey(self, entries: Sequence[Entry], vectors: Vectors) -> Block:
        """Find the leaders that are close to these lessons or share their titles."""
        found: list[list[Candidate]] = [[] for _ in entries]
        for number, (slab, scopes) in enumerate(self._slabs):
            ids = self._ids[number * _COLUMNS : (number + 1) * _COLUMNS]
            cosines = vectors @ slab[: len(ids)].T
            for row in np.flatnonzero(cosines.max(axis=1) >= self._floor).tolist():
                in_scope = scopes[: len(ids)] == self._scope(entries[row])
                found[row] += self._closest(entries[row], ids, cosines[row] * in_scope)
        for row, entry in enumerate(entries):
            found[row] = _shortlist(entry, [*found[row], *self._namesakes(entry, vectors[row])])
        return Block(entries, vectors, found)

    def place(self, block: Block, texts: Mapping[str, str]) -> list[Placement]:
        """`texts` has the block's lessons and its `leader_ids`, less any that have since gone."""
        ids = [entry.id for entry in block.entries]
        scopes = np.array([self._scope(entry) for entry in block.entries])
        cosines = (block.vectors @ block.vectors.T) * (scopes[:, None] == scopes)
        leads = np.zeros(len(ids), dtype=bool)
        placements = []
        for row, entry in enumerate(block.entries):
            candidates = [
                *block.candidates[row],
                *self._closest(entry, ids, cosines[row] * leads),
                *self._namesakes(entry, block.vectors[row]),
            ]
            known = [candidate for candidate in candidates if candidate.id in texts]
            placement = self._place(entry, _shortlist(entry, known), texts)
            if placement.leader_id == entry.id:
                leads[row] = True
                self._add_leader(entry, block.vectors[row])
            placements.append(placement)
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
                if _conflict_holds(old, new):
                    placement.conflicts[candidate.id] = min(max(candidate.cosine, 0), 1)
            elif verdict == "duplicate" or candidate.same_title:
                repeats = verdict == "duplicate"
                placement.leader_id = candidate.id
                placement.certainty = certainty if repeats and certainty else TITLE_CERTAINTY
                # Its leader stands for it, and has met the same contradictions.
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
        return min(cosine, 0.99) if cosine >= _bar(min(len(ours), len(theirs))) else None

    def _closest(self, entry: Entry, ids: Sequence[str], cosines: Vectors) -> list[Candidate]:
        places = np.flatnonzero(cosines >= self._floor)
        wanted = MAX_CANDIDATES + len(entry.apart)
        if len(places) > wanted:
            places = places[np.argpartition(-cosines[places], wanted)[:wanted]]
        return [Candidate(ids[place], float(cosines[place])) for place in places.tolist()]

    def _namesakes(self, entry: Entry, vector: NDArray[np.float32]) -> list[Candidate]:
        rows = self._titles.get((entry.scope, entry.title), [])
        return [
            Candidate(
                self._ids[row],
                float(self._slabs[row // _COLUMNS][0][row % _COLUMNS] @ vector),
                same_title=True,
            )
            for row in rows[: MAX_CANDIDATES + len(entry.apart)]
        ]

    def _add_leader(self, entry: Entry, vector: NDArray[np.float32]) -> None:
        row = len(self._ids)
        if row % _COLUMNS == 0:
            slab = np.empty((_COLUMNS, len(vector)), dtype=np.float32)
            self._slabs.append((slab, np.empty(_COLUMNS, dtype=np.int32)))
        slab, scopes = self._slabs[-1]
        slab[row % _COLUMNS], scopes[row % _COLUMNS] = vector, self._scope(entry)
        self._ids.append(entry.id)
        self._rows[entry.id] = row
        self._titles.setdefault((entry.scope, entry.title), []).append(row)

    def _scope(self, entry: Entry) -> int:
        return self._scope_numbers.setdefault(entry.scope, len(self._scope_numbers))


def _conflict_holds(old: str, new: str) -> bool:
    """The console names the cause, and may show either lesson first."""
    return all(
        judge(first, second, close=True).verdict == "conflict"
        for first, second in ((old, new), (new, old))
    )


def _bar(words: int) -> float:
    """The cosine that a repeat needs. Short texts come close by one shared word alone."""
    return 0.88 if words < 8 else 0.82


def _shortlist(entry: Entry, candidates: list[Candidate]) -> list[Candidate]:
    """The closest few, and the closest of the same title, each once and none that is kept apart."""
    allowed = {each.id: each for each in candidates if each.id not in entry.apart}
    ranked = sorted(allowed.values(), key=lambda each: -each.cosine)
    namesakes = [each for each in ranked[MAX_CANDIDATES:] if each.same_title]
    return ranked[:MAX_CANDIDATES] + namesakes[:1]
