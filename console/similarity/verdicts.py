"""Says whether a new text repeats an old one, contradicts it, or is only related.

Closeness cannot tell these apart: a correction is closer to its original than a rewording is. So
the sentences that differ are parsed, and a possible correction is `related`, never `duplicate`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from console.similarity import contradictions, vocabulary
from console.similarity.contradictions import Cause
from console.similarity.correction_signs import may_be_correction
from console.similarity.sentence_pairs import Comparison, Pair, compare

__all__ = ["Cause", "Judgement", "Verdict", "judge"]

Verdict = Literal["duplicate", "conflict", "related"]

# How alike two sentences must be before a difference between them counts as a contradiction.
LIKENESS_WHEN_CLOSE = 0.4
LIKENESS_OTHERWISE = 0.6
# In texts of up to this many changed sentences, amounts are compared wherever they stand.
SHORT_TEXT = 3


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    cause: Cause | None = None


def judge(old: str, new: str, *, close: bool, cosine: float | None = None) -> Judgement:
    """`close` says that the guard would hold the new text. A duplicate must be close."""
    comparison = compare(old, new)
    if _has_other_subject(comparison):
        return Judgement("related")
    if cause := _contradiction(comparison, close):
        return Judgement("related") if _are_table_rows(comparison) else Judgement("conflict", cause)
    if not close or may_be_correction(comparison, cosine):
        return Judgement("related")
    return Judgement("duplicate")


def _has_other_subject(comparison: Comparison) -> bool:
    """The same words about something else: "Uploads time out after…", "Downloads time out…"."""
    if comparison.shared > len(comparison.pairs):
        return False
    return any(
        contradictions.changes_subject(change)
        and (pair.same_template or (pair.likeness >= 0.5 and change.within(vocabulary.SUBJECTS)))
        and not (change.within(vocabulary.ALTERNATIVES) and comparison.shared)
        for pair in comparison.pairs[:2]
        for change in pair.substitutions
    )


def _are_table_rows(comparison: Comparison) -> bool:
    """Whether the texts read like two rows of a table, each with its own label or figures."""
    if comparison.shared or not comparison.pairs:
        return False
    pair = comparison.pairs[0]
    if pair.old.label - pair.new.keys and pair.new.label - pair.old.keys:
        return True
    old, new = [pair.old], [pair.new]
    several = (
        min(
            len(contradictions.unmatched_amounts(old, new)),
            len(contradictions.unmatched_amounts(new, old)),
        )
        > 1
    )
    return several and pair.old.keys != pair.new.keys


def _contradiction(comparison: Comparison, close: bool) -> Cause | None:
    least = LIKENESS_WHEN_CLOSE if close else LIKENESS_OTHERWISE
    changed_number = cache(lambda: contradictions.changed_number(comparison.old, comparison.new))
    for pair in comparison.pairs:
        alike = pair.likeness >= least or (pair.same_template and (close or pair.likeness >= 0.5))
        if alike and (cause := _cause(pair, comparison, close, changed_number)):
            return cause
    short = max(len(comparison.old), len(comparison.new)) <= SHORT_TEXT
    if close and short and not any(_is_other_case(pair, comparison) for pair in comparison.pairs):
        return changed_number()
    return None


def _is_other_case(pair: Pair, comparison: Comparison) -> bool:
    """Whether one template has other words in it, and no shared sentence fixes the subject."""
    return pair.same_template and bool(pair.substitutions) and not comparison.shared


def _cause(
    pair: Pair, comparison: Comparison, close: bool, changed_number: Callable[[], Cause | None]
) -> Cause | None:
    """`changed_number` compares the whole texts, and does so only once for all pairs."""
    if cause := contradictions.swapped_order(pair) or contradictions.moved_number(pair):
        return cause
    number = contradictions.changed_number([pair.old], [pair.new])
    if number and _is_other_case(pair, comparison):
        return None
    if number and changed_number():
        return number
    if cause := contradictions.opposite(pair) or contradictions.negation(pair, comparison):
        return cause
    if next(contradictions.opposite_words(pair), None):
        return None
    return contradictions.changed_value(pair, close=close)
