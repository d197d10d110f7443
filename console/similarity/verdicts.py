"""Says whether a new text repeats an old one, contradicts it, or only touches on it.

Closeness cannot tell these apart: a correction is closer to its original than a rewording is. So
the sentences that differ are read, and a pair that leaves doubt is `related`, never `duplicate`.
"""

from dataclasses import dataclass
from typing import Literal

from console.similarity import causes, vocabulary
from console.similarity.alignment import Comparison, Pair, compare
from console.similarity.causes import Cause

__all__ = ["Cause", "Judgement", "Verdict", "judge"]

Verdict = Literal["duplicate", "conflict", "related"]

# How alike two sentences must be before a difference between them counts as a contradiction.
LIKENESS_WHEN_CLOSE = 0.4
LIKENESS_OTHERWISE = 0.6


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    cause: Cause | None = None


def judge(old: str, new: str, *, close: bool, cosine: float | None = None) -> Judgement:
    """`close` says that the guard would hold the pair. Any pair can be a conflict."""
    comparison = compare(old, new)
    if _other_subject(comparison):
        return Judgement("related")
    if cause := _contradiction(comparison, close):
        return Judgement("conflict", cause)
    if not close or _leaves_doubt(comparison, cosine):
        return Judgement("related")
    return Judgement("duplicate")


def _other_subject(comparison: Comparison) -> bool:
    """The same words about something else: "Uploads time out after…", "Downloads time out…"."""
    if comparison.shared > len(comparison.pairs):
        return False
    return any(
        causes.names_subject(change)
        and (pair.same_frame or pair.likeness >= 0.5 and change.old[0].key in vocabulary.SUBJECTS)
        for pair in comparison.pairs[:2]
        for change in pair.substitutions
    )


def _contradiction(comparison: Comparison, close: bool) -> Cause | None:
    least = LIKENESS_WHEN_CLOSE if close else LIKENESS_OTHERWISE
    for pair in sorted(comparison.pairs, key=lambda pair: -pair.likeness):
        if (pair.likeness >= least or (close and pair.same_frame)) and (
            cause := _cause(pair, comparison)
        ):
            return cause
    reworded = not any(pair.same_frame and pair.substitutions for pair in comparison.pairs)
    if close and reworded and len(comparison.old) + len(comparison.new) <= 6:
        return causes.changed_number(comparison.old, comparison.new)
    return None


def _cause(pair: Pair, comparison: Comparison) -> Cause | None:
    if cause := causes.swapped_order(pair) or causes.moved_number(pair):
        return cause
    if not (pair.same_frame and pair.substitutions):
        number = causes.changed_number([pair.old], [pair.new])
        if number and causes.changed_number(comparison.old, comparison.new):
            return number
    if cause := causes.opposite(pair) or causes.negation(pair, comparison):
        return cause
    if causes.changed_number([pair.old], [pair.new]) or next(causes.opposed_words(pair), None):
        return None
    return causes.changed_value(pair)


def _leaves_doubt(comparison: Comparison, cosine: float | None) -> bool:
    if causes.changed_number(comparison.old, comparison.new):
        return True
    return any(pair.same_frame and pair.substitutions for pair in comparison.pairs)
