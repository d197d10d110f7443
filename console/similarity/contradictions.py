"""The ways in which one sentence can contradict another. Each finder gives a cause or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from console.similarity import grammar, vocabulary
from console.similarity.grammar import Role
from console.similarity.negations import find_denial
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
    if next(opposed_words(pair), None):  # "Do not enable" agrees with "disable".
        return None
    if denier := find_denial(pair.new, pair.old, comparison.old):
        return Cause("negation", f"a negation was added, “{denier.text}”", (), (denier.text,))
    if denier := find_denial(pair.old, pair.new, comparison.new):
        return Cause("negation", f"a negation was dropped, “{denier.text}”", (denier.text,), ())
    return None


def lone_amounts(ours: list[Sentence], theirs: list[Sentence]) -> list[Word]:
    """The amounts of ours that theirs lack, in whatever unit."""
    known = {word.quantity for each in theirs for word in each.numbers if word.quantity}
    suspects = [word for each in ours for word in each.numbers if word.quantity not in known]
    return [
        word
        for word in suspects[:MAX_AMOUNTS]
        if word.quantity and not any(map(word.quantity.equals, known))
    ]


def changed_number(old: list[Sentence], new: list[Sentence]) -> Cause | None:
    """Each side has an amount that the other lacks, and the two measure the same thing."""
    added = lone_amounts(new, old)
    for word in lone_amounts(old, new):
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


def opposed_words(pair: Pair) -> Iterator[tuple[Word, Word]]:
    """Words from the two ends of a scale, each in one sentence only."""
    ends = {
        vocabulary.SCALES[word.key]: word
        for word in pair.new.content
        if word.key in vocabulary.SCALES and word.key not in pair.old.keys
    }
    for word in pair.old.content:
        if word.key in vocabulary.SCALES and word.key not in pair.new.keys:
            scale, end = vocabulary.SCALES[word.key]
            if (other := ends.get((scale, not end))) and (scale, end) not in ends:
                yield word, other
    for change in pair.substitutions:
        if vocabulary.negates(change.old[0].folded, change.new[0].folded):
            yield change.old[0], change.new[0]


def opposite(pair: Pair) -> Cause | None:
    opposed = list(opposed_words(pair))
    # Two reversals are two cases, or the same advice seen from its other side.
    if len({(old.key, new.key) for old, new in opposed}) != 1:
        return None
    old, new = opposed[0]
    is_threshold = pair.same_frame and old.text in grammar.COMPARATORS
    if old.denied != new.denied or ((old.in_aside or new.in_aside) and not is_threshold):
        return None
    if any(old in change.old and names_subject(change) for change in pair.substitutions):
        return None
    if pair.same_frame and len(pair.substitutions) > 1:  # Each has a case of its own.
        return None
    ours = {word.key for word in pair.old.clauses[old.clause]} - {old.key}
    theirs = {word.key for word in pair.new.clauses[new.clause]} - {new.key}
    differs = ours - pair.new.keys and theirs - pair.old.keys
    if differs or not (ours & theirs or pair.same_frame):
        return None
    return _change("opposite", "a word became its opposite", old.text, new.text)


def names_subject(change: Substitution) -> bool:
    """Whether a substitution changes what is spoken of, rather than what is said about it."""
    if change.within(vocabulary.SUBJECTS):
        return change.lead not in grammar.CHOOSERS
    return change.lead in grammar.SUBJECT_LEADS


def changed_value(pair: Pair, *, close: bool) -> Cause | None:
    """One choice took another's place."""
    if pair.same_frame and len(pair.substitutions) == 1:
        change = pair.substitutions[0]
        if _is_choice(pair, change, close):
            old, new = pair.old.quote(change.old), pair.new.quote(change.new)
            return _change("value", "a value changed", old, new)
    elif pair.likeness >= 0.5 and (rivals := rival_choices([pair.old], [pair.new])):
        return _change("value", "a value changed", rivals[0].text, rivals[1].text)
    return None


def _is_choice(pair: Pair, change: Substitution, close: bool) -> bool:
    old, new = change.old, change.new
    if any(word.denied or word.in_aside for word in (*old, *new)):
        return False
    if change.within(vocabulary.RIVALS):
        return rival_choices([pair.old], [pair.new]) is not None
    if change.lead not in grammar.VALUE_LEADS or max(len(old), len(new)) > 3:
        return False
    words = pair.old.words
    rest = [word for word in words[words.index(old[-1]) + 1 :] if word.clause == old[-1].clause]
    is_range = {"from", "to"} <= {word.folded for word in words}
    if is_range or not pair.old.keys & pair.new.keys:
        return False
    named = old[0].is_name and new[0].is_name
    if not any(word.role is Role.CONTENT for word in rest):
        return close or named or change.lead in grammar.CHOOSERS
    ends_phrase = rest[0].role is not Role.CONTENT
    if change.lead in grammar.CHOOSERS:
        return named or (close and ends_phrase)
    return named and close and ends_phrase


def rival_choices(old: list[Sentence], new: list[Sentence]) -> tuple[Word, Word] | None:
    """Each side settles on one of a few known choices, and not on the same one."""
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
            if word.key in vocabulary.RIVALS and word.key in sentence.affirmed:
                found.setdefault(vocabulary.RIVALS[word.key], {})[word.key] = word
    return found
