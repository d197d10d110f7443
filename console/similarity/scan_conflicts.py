"""Which conflicts a scan reports.

The guard reads a few pairs, which a writer is there to explain. A scan reads every close pair of
the store, and among those a loose likeness is nearly always chance, so it asks for more.
"""

import re

from console.similarity.contradictions import Cause, lone_amounts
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
            return any(pair.old.denied != pair.new.denied for pair in alike)
        case "opposite":
            return bool(alike) or any(pair.same_frame for pair in comparison.pairs)
        case "number":
            ours = lone_amounts(comparison.old, comparison.new)
            theirs = lone_amounts(comparison.new, comparison.old)
            if all(word.quantity and word.quantity.dimension for word in (*ours, *theirs)):
                return True
            if min(len(ours), len(theirs)) > 1:  # two rows of a table, or two sums
                return False
    return not _is_an_aside(cause, old, new)


def _is_an_aside(cause: Cause, old: str, new: str) -> bool:
    """What differs stands only in brackets: an example, a placeholder, a list of codes."""
    old, new = _BRACKETED.sub("", old), _BRACKETED.sub("", new)
    return not (
        all(word in old for word in cause.old_words) or all(word in new for word in cause.new_words)
    )
