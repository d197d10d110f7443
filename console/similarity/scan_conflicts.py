"""Decides which conflicts a scan reports.

The guard judges a few pairs, and the writer can answer a false alarm. A scan judges every close
pair in the store, where a weak match is nearly always chance, so it needs stronger evidence.
"""

import re

from console.similarity.contradictions import Cause, unmatched_amounts
from console.similarity.sentence_pairs import compare
from console.similarity.verdicts import judge

_LIKENESS = 0.8
_BRACKETED = re.compile(r"(?<!\w)(\([^()]*\)|\[[^\[\]]*\])")


def is_reported(old: str, new: str) -> bool:
    """The console names the cause, and may show either lesson first, so both orders must agree."""
    cause, reverse = judge(old, new, close=True).cause, judge(new, old, close=True).cause
    if not cause or not reverse:
        return False
    comparison = compare(old, new)
    alike = [pair for pair in comparison.pairs if pair.likeness >= _LIKENESS]
    match cause.kind:
        case "negation":
            return any(pair.old.negated != pair.new.negated for pair in alike)
        case "opposite":
            return bool(alike) or any(pair.same_template for pair in comparison.pairs)
        case "number":
            ours = unmatched_amounts(comparison.old, comparison.new)
            theirs = unmatched_amounts(comparison.new, comparison.old)
            if all(word.quantity and word.quantity.dimension for word in (*ours, *theirs)):
                return True
            if min(len(ours), len(theirs)) > 1:  # two rows of a table, or two sums
                return False
    return not _differs_only_in_brackets(cause, old, new)


def _differs_only_in_brackets(cause: Cause, old: str, new: str) -> bool:
    """Whether the words that differ are all in brackets, as examples and placeholders are."""
    old, new = _BRACKETED.sub("", old), _BRACKETED.sub("", new)
    return not (
        all(word in old for word in cause.old_words) or all(word in new for word in cause.new_words)
    )
