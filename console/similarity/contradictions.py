"""Finds how two sentences contradict: in order, negation, a number, an opposite or a value.

Each check returns a `Cause`, or None if the sentences do not contradict in that way.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from console.similarity import grammar, vocabulary
from console.similarity.grammar import Role
from console.similarity.negations import find_negator
from console.similarity.sentence_pairs import Comparison, Pair, Substitution
from console.similarity.sentences import Sentence, Word
from console.similarity.word_order import find_swap, reversed_marker

MAX_QUOTE = 40
MAX_AMOUNTS = 20


@dataclass(frozen=True)
class Cause:
    """Why two texts conflict. The words are literal parts of the texts, for the diff to mark."""

    kind: str
    summary: str
    old_words: tuple[str, ...]
    new_words: tuple[str, ...]


def _change(kind: str, what: str, old: str, new: str) -> Cause:
    return Cause(kind, f"{what}, {_short(old)} → {_short(new)}", (old,), (new,))


def _short(text: str) -> str:
    return text if len(text) <= MAX_QUOTE else text[: MAX_QUOTE - 1] + "…"


def swapped_order(pair: Pair) -> Cause | None:
    if markers := reversed_marker(pair):
        return _change("order", "the order changed", markers[0].text, markers[1].text)
    if not (swap := find_swap(pair)):
        return None
    old, new = (
        tuple(next(word.text for word in sentence.content if word.key == key) for key in swap)
        for sentence in (pair.old, pair.new)
    )
    return Cause("order", f"the order changed, {' ↔ '.join(map(_short, old))}", old, new)


def negation(pair: Pair, comparison: Comparison) -> Cause | None:
    if next(opposite_words(pair), None):  # "Do not enable" agrees with "disable".
        return None
    if negator := find_negator(pair.new, pair.old, comparison.old):
        return Cause("negation", f"a negation was added, “{negator.text}”", (), (negator.text,))
    if negator := find_negator(pair.old, pair.new, comparison.new):
        return Cause("negation", f"a negation was dropped, “{negator.text}”", (negator.text,), ())
    return None


def unmatched_amounts(ours: list[Sentence], theirs: list[Sentence]) -> list[Word]:
    """The amounts in `ours` that `theirs` does not have in any unit."""
    known = {word.quantity for each in theirs for word in each.numbers if word.quantity}
    unmatched = [word for each in ours for word in each.numbers if word.quantity not in known]
    return [
        word
        for word in unmatched[:MAX_AMOUNTS]
        if word.quantity and not any(map(word.quantity.equals, known))
    ]


def changed_number(old: list[Sentence], new: list[Sentence]) -> Cause | None:
    """Each side has an amount that the other lacks, and the two measure the same thing."""
    added = unmatched_amounts(new, old)
    for word in unmatched_amounts(old, new):
        for other in added:
            if _measure_the_same(word, other):
                return _number_change(word, other)
    return None


def _measure_the_same(old: Word, new: Word) -> bool:
    if not old.quantity or not new.quantity or not old.quantity.comparable(new.quantity):
        return False
    return bool(old.quantity.dimension and new.quantity.dimension) or bool(old.near & new.near)


def moved_number(pair: Pair) -> Cause | None:
    """The same sentence with other amounts in its places: "from 2 to 10", "from 10 to 2"."""
    old, new = (
        [None if word.quantity else word.key for word in sentence.words]
        for sentence in (pair.old, pair.new)
    )
    if old != new:
        return None
    for ours, theirs in zip(pair.old.numbers, pair.new.numbers, strict=True):
        if ours.quantity and theirs.quantity and not ours.quantity.equals(theirs.quantity):
            return _number_change(ours, theirs)
    return None


def _number_change(old: Word, new: Word) -> Cause:
    (ours, _, our_unit), (theirs, _, their_unit) = (
        old.text.rpartition(" "),
        new.text.rpartition(" "),
    )
    if not (ours and theirs and our_unit == their_unit):
        ours, theirs = old.text, new.text
    return _change("number", "a number changed", ours, theirs)


def opposite_words(pair: Pair) -> Iterator[tuple[Word, Word]]:
    """Pairs of opposite words, each of which is in one sentence only."""
    ends = {
        vocabulary.OPPOSITES[word.key]: word
        for word in pair.new.content
        if word.key in vocabulary.OPPOSITES and word.key not in pair.old.keys
    }
    for word in pair.old.content:
        if word.key in vocabulary.OPPOSITES and word.key not in pair.new.keys:
            scale, end = vocabulary.OPPOSITES[word.key]
            if (other := ends.get((scale, not end))) and (scale, end) not in ends:
                yield word, other
    for change in pair.substitutions:
        if vocabulary.negates(change.old[0].folded, change.new[0].folded):
            yield change.old[0], change.new[0]


def opposite(pair: Pair) -> Cause | None:
    opposed = list(opposite_words(pair))
    # Two opposites cancel out: "allow safe calls" agrees with "block dangerous calls".
    if len({(old.key, new.key) for old, new in opposed}) != 1:
        return None
    old, new = opposed[0]
    is_threshold = pair.same_template and old.text in grammar.COMPARATORS
    if old.negated != new.negated or ((old.in_aside or new.in_aside) and not is_threshold):
        return None
    if any(old in change.old and changes_subject(change) for change in pair.substitutions):
        return None
    if pair.same_template and len(pair.substitutions) > 1:  # They describe different cases.
        return None
    ours = {word.key for word in pair.old.clauses[old.clause]} - {old.key}
    theirs = {word.key for word in pair.new.clauses[new.clause]} - {new.key}
    differs = ours - pair.new.keys and theirs - pair.old.keys
    if differs or not (ours & theirs or pair.same_template):
        return None
    return _change("opposite", "a word became its opposite", old.text, new.text)


def changes_subject(change: Substitution) -> bool:
    """Whether a substitution changes what the advice is about, and not the advice itself."""
    if change.within(vocabulary.SUBJECTS):
        return change.lead not in grammar.CHOOSING_VERBS
    return change.lead in grammar.SUBJECT_LEADS


def changed_value(pair: Pair, *, close: bool) -> Cause | None:
    """One chosen value replaced another: "use npm", "use pnpm"."""
    if pair.same_template and len(pair.substitutions) == 1:
        change = pair.substitutions[0]
        if _is_choice(pair, change, close):
            old, new = pair.old.quote(change.old), pair.new.quote(change.new)
            return _change("value", "a value changed", old, new)
    elif pair.likeness >= 0.5 and (alternatives := different_alternatives([pair.old], [pair.new])):
        return _change("value", "a value changed", alternatives[0].text, alternatives[1].text)
    return None


def _is_choice(pair: Pair, change: Substitution, close: bool) -> bool:
    """Whether the substitution changes a chosen value, and is not just a rewording."""
    old, new = change.old, change.new
    if any(word.negated or word.in_aside for word in (*old, *new)):
        return False
    if change.within(vocabulary.ALTERNATIVES):
        return different_alternatives([pair.old], [pair.new]) is not None
    if change.lead not in grammar.VALUE_LEADS or max(len(old), len(new)) > 3:
        return False
    words = pair.old.words
    rest = [word for word in words[words.index(old[-1]) + 1 :] if word.clause == old[-1].clause]
    is_range = {"from", "to"} <= {word.folded for word in words}
    if is_range or not pair.old.keys & pair.new.keys:
        return False
    named = old[0].is_name and new[0].is_name
    if not any(word.role is Role.CONTENT for word in rest):
        return close or named or change.lead in grammar.CHOOSING_VERBS
    ends_phrase = rest[0].role is not Role.CONTENT
    if change.lead in grammar.CHOOSING_VERBS:
        return named or (close and ends_phrase)
    return named and close and ends_phrase


def different_alternatives(old: list[Sentence], new: list[Sentence]) -> tuple[Word, Word] | None:
    """The two words, if each side picks a different one from a group of known alternatives."""
    ours, theirs = _choices(old), _choices(new)
    for group in sorted(ours.keys() & theirs.keys()):
        if (
            len(ours[group]) == len(theirs[group]) == 1
            and ours[group].keys() != theirs[group].keys()
        ):
            return next(iter(ours[group].values())), next(iter(theirs[group].values()))
    return None


def _choices(sentences: list[Sentence]) -> dict[int, dict[str, Word]]:
    found: dict[int, dict[str, Word]] = {}
    for sentence in sentences:
        for word in sentence.content:
            if word.key in vocabulary.ALTERNATIVES and word.key in sentence.affirmed:
                found.setdefault(vocabulary.ALTERNATIVES[word.key], {})[word.key] = word
    return found
