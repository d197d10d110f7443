"""Finds two things that changed places between two sentences."""

from itertools import product

from console.similarity import grammar
from console.similarity.grammar import Role
from console.similarity.sentence_pairs import Pair
from console.similarity.sentences import Sentence, Word

Swap = tuple[str, str]
MAX_PHRASE = 4


def find_swap(pair: Pair) -> Swap | None:
    """The keys of two words that both sentences have, in the order of the old one."""
    return _swapped_choice(pair) or _swapped_steps(pair) or _swapped_places(pair)


def reversed_marker(pair: Pair) -> tuple[Word, Word] | None:
    """The "before" and the "after" that are the only difference between the sentences."""
    old, new = (
        [word for word in sentence.words if word.role is not Role.FILLER]
        for sentence in (pair.old, pair.new)
    )
    changed = [(a, b) for a, b in zip(old, new, strict=False) if a.key != b.key]
    if len(old) != len(new) or len(changed) != 1:
        return None
    return changed[0] if {word.role for word in changed[0]} == {Role.BEFORE, Role.AFTER} else None


def _first(sentence: Sentence, keys: set[str]) -> str:
    return next(word.key for word in sentence.content if word.key in keys)


def _swapped_choice(pair: Pair) -> Swap | None:
    """Finds "A instead of B" against "B instead of A"."""
    (old_for, old_against), (new_for, new_against) = (
        _recommended_and_rejected(pair.old),
        _recommended_and_rejected(pair.new),
    )
    dropped, taken = old_for & new_against, old_against & new_for
    if dropped and taken and not old_against & new_against:
        return _first(pair.old, dropped), _first(pair.old, taken)
    return None


def _recommended_and_rejected(sentence: Sentence) -> tuple[set[str], set[str]]:
    """The keys that the sentence recommends, and those that it rejects."""
    advice = [word for word in sentence.content if not word.in_aside]
    favoured = {word.key for word in advice if not word.negated} - sentence.label
    refused = {word.key for word in advice if word.negated}
    return favoured - refused, refused - favoured


def _swapped_steps(pair: Pair) -> Swap | None:
    """Finds "A before B" against "B before A" or "A after B"."""
    old, new = _steps(pair.old), _steps(pair.new)
    # Sentences that differ only by a "not" are left to the check for negation.
    if not old or not new or _keys_without_not(pair.old) == _keys_without_not(pair.new):
        return None
    delayed, advanced = old[0] & new[1], old[1] & new[0]
    kept = len(old[0] & new[0]) + len(old[1] & new[1])
    if delayed and advanced and len(delayed) + len(advanced) > 2 * kept:
        return _first(pair.old, delayed), _first(pair.old, advanced)
    return None


def _keys_without_not(sentence: Sentence) -> list[str]:
    return _keys([word for word in sentence.words if word.role not in (Role.NOT, Role.FILLER)])


def _steps(sentence: Sentence) -> tuple[set[str], set[str]] | None:
    """The keys of what comes earlier, and of what comes later."""
    marker = next((word for word in sentence.words if word.role in (Role.BEFORE, Role.AFTER)), None)
    if marker is None:
        return None
    left = {word.key for word in sentence.content if word.start < marker.start}
    following = [word for word in sentence.content if word.start > marker.start]
    right = {word.key for word in following if word.clause == marker.clause}
    if not left:  # "Before B, do A."
        left = {word.key for word in following if word.clause != marker.clause}
    forwards = (marker.role is Role.BEFORE) != marker.negated
    return (left - right, right - left) if forwards else (right - left, left - right)


def _swapped_places(pair: Pair) -> Swap | None:
    """Finds "copy A to B" against "copy B to A". The order of a list does not count."""
    if pair.old.keys != pair.new.keys:
        return None
    old, new = (
        [
            word
            for word in sentence.words
            if word.folded not in grammar.ARTICLES or word.role is Role.CONTENT
        ]
        for sentence in (pair.old, pair.new)
    )
    if len(old) != len(new):
        return None
    moved = [place for place in range(len(old)) if old[place].key != new[place].key]
    if not moved:
        return None
    old, new = old[moved[0] : moved[-1] + 1], new[moved[0] : moved[-1] + 1]
    for head, tail in product(range(1, MAX_PHRASE + 1), repeat=2):
        first, between, second = old[:head], old[head:-tail], old[-tail:]
        if between and _keys(second + between + first) == _keys(new):
            things = {word.role for word in first + second} == {Role.CONTENT}
            return (
                (first[0].key, second[0].key) if things and not _only_joins_list(between) else None
            )
    return None


def _keys(words: list[Word]) -> list[str]:
    return [word.key for word in words]


def _only_joins_list(between: list[Word]) -> bool:
    """Whether these words only join the items of a list, whose order does not matter."""
    return {between[0].folded, between[-1].folded} <= grammar.CONJUNCTIONS
