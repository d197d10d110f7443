"""Signs of a correction: too weak to name a conflict, but enough to deny a repeat."""

from console.similarity import contradictions, grammar, vocabulary
from console.similarity.grammar import Role
from console.similarity.negations import contested_scopes
from console.similarity.sentence_pairs import Comparison, Pair
from console.similarity.sentences import Sentence

# Above this, the model vouches for sentences that share few words.
SURE_COSINE = 0.85
# Above this, it vouches for a word that took another's place.
SYNONYM_COSINE = 0.92


def leaves_doubt(comparison: Comparison, cosine: float | None) -> bool:
    old, new = comparison.old, comparison.new
    return bool(
        _adds_an_amount(old, new)
        or contradictions.rival_choices(old, new)
        or _says_something_else(comparison, cosine)
        or any(_is_doubtful(pair, comparison, cosine) for pair in comparison.pairs)
    )


def _adds_an_amount(old: list[Sentence], new: list[Sentence]) -> bool:
    """A new figure is news. A number word, as in "one place", is so only in place of another."""
    added = contradictions.lone_amounts(new, old)
    return any(word.text[0].isdigit() for word in added) or bool(
        added and contradictions.lone_amounts(old, new)
    )


def _says_something_else(comparison: Comparison, cosine: float | None) -> bool:
    """Part of the text is untouched, so closeness says little about the part that is not."""
    if not comparison.shared:
        return False
    echoed = {
        each for pair in comparison.pairs if pair.likeness >= 0.3 for each in (pair.old, pair.new)
    }
    old, new = (
        [each for each in side if each not in echoed] for side in (comparison.old, comparison.new)
    )
    if old and new:
        return comparison.shared > 1 or (cosine or 0) < SURE_COSINE
    return any(each.denied or _is_limited(each) for each in (*old, *new))


def _is_doubtful(pair: Pair, comparison: Comparison, cosine: float | None) -> bool:
    if pair.likeness < 0.4 and not pair.same_frame:
        return False
    if _comparisons(pair.old) == _comparisons(pair.new)[::-1] != _comparisons(pair.new):
        return True
    opposed = list(contradictions.opposed_words(pair))
    if opposed:
        return any(
            old.denied == new.denied and (pair.same_frame or not old.in_aside)
            for old, new in opposed
        )
    if _is_limited(pair.old) != _is_limited(pair.new):
        return pair.same_frame and not (pair.old.denied or pair.new.denied)
    return bool(
        contested_scopes(pair.old, pair.new, comparison.new)
        or contested_scopes(pair.new, pair.old, comparison.old)
        or _swaps_a_name(pair)
        or _swaps_a_word(pair, comparison, cosine)
        or _swaps_a_small_word(pair)
    )


def _comparisons(sentence: Sentence) -> list[str]:
    return [word.text for word in sentence.content if word.text in grammar.COMPARATORS]


def _is_limited(sentence: Sentence) -> bool:
    return any(word.folded in grammar.LIMITERS for word in sentence.words)


def _swaps_a_name(pair: Pair) -> bool:
    return any(
        change.within(vocabulary.SUBJECTS)
        or all(any(word.is_name for word in run) for run in (change.old, change.new))
        for change in pair.substitutions
    )


def _swaps_a_word(pair: Pair, comparison: Comparison, cosine: float | None) -> bool:
    """One unknown word for another. Amid other rewording, it is more likely a synonym."""
    if not (pair.same_frame and pair.substitutions) or len(comparison.pairs) > 2:
        return False
    if (cosine or 0) >= SYNONYM_COSINE and _small_words(pair.old) != _small_words(pair.new):
        return False
    all_template = all(each.same_frame for each in comparison.pairs)
    return all_template or len(pair.old.keys & pair.new.keys) >= 3


def _swaps_a_small_word(pair: Pair) -> bool:
    """The same sentence with "may" for "must", or a "not" that seems to change nothing."""
    if pair.old.keys != pair.new.keys:
        return False
    if _count_denials(pair.old) != _count_denials(pair.new) and pair.old.denied == pair.new.denied:
        return True
    old, new = set(_small_words(pair.old)), set(_small_words(pair.new))
    return any(
        ours & left and theirs & right
        for left, right in grammar.CONTRASTS
        for ours, theirs in ((old - new, new - old), (new - old, old - new))
    )


def _small_words(sentence: Sentence) -> list[str]:
    return [word.folded for word in sentence.words if word.role is Role.FILLER]


def _count_denials(sentence: Sentence) -> int:
    return sum(word.role in (Role.NOT, Role.INSTEAD, Role.REPLACE) for word in sentence.words)
