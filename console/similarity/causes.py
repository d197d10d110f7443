"""The ways in which one sentence can contradict another. Each finder gives a cause or nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from console.similarity import grammar, vocabulary
from console.similarity.alignment import Comparison, Pair, Substitution
from console.similarity.grammar import Role
from console.similarity.reading import Sentence, Word

MAX_QUOTE = 40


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


def changed_number(old: list[Sentence], new: list[Sentence]) -> Cause | None:
    """Each side has an amount that the other lacks, and the two measure the same kind of thing."""
    ours, theirs = ([word for each in side for word in each.numbers] for side in (old, new))
    added = _unmatched(theirs, ours)
    for word in _unmatched(ours, theirs):
        for other in added:
            if word.quantity and other.quantity and word.quantity.comparable(other.quantity):
                return _change("number", "a number changed", *_without_shared_unit(word, other))
    return None


def _unmatched(ours: list[Word], theirs: list[Word]) -> list[Word]:
    known = {word.quantity for word in theirs if word.quantity}
    suspects = [word for word in ours if word.quantity not in known][:20]
    return [
        word for word in suspects if word.quantity and not any(map(word.quantity.equals, known))
    ]


def _without_shared_unit(old: Word, new: Word) -> tuple[str, str]:
    ours, theirs = old.text.rpartition(" "), new.text.rpartition(" ")
    if ours[0] and theirs[0] and ours[2] == theirs[2]:
        return ours[0], theirs[0]
    return old.text, new.text


def moved_number(pair: Pair) -> Cause | None:
    """The same sentence with its amounts in other places: "from 2 to 10", "from 10 to 2"."""
    if [word.key for word in pair.old.content] != [word.key for word in pair.new.content]:
        return None
    if [word.role for word in pair.old.words] != [word.role for word in pair.new.words]:
        return None
    for old, new in zip(pair.old.numbers, pair.new.numbers, strict=True):
        if old.quantity and new.quantity and not old.quantity.equals(new.quantity):
            return _change("number", "a number changed", *_without_shared_unit(old, new))
    return None


def swapped_order(pair: Pair) -> Cause | None:
    swap = _swapped_choice(pair) or _swapped_steps(pair) or _swapped_places(pair)
    if swap is None:
        return None
    old, new = (
        tuple(dict.fromkeys(_find(sentence, {key})[0].text for key in swap))
        for sentence in (pair.old, pair.new)
    )
    return Cause("order", f"the order changed, {' ↔ '.join(map(_short, old))}", old, new)


def _find(sentence: Sentence, keys: Iterable[str]) -> list[Word]:
    wanted = set(keys)
    return [word for word in sentence.content if word.key in wanted]


def _swapped_choice(pair: Pair) -> tuple[str, str] | None:
    """ "A instead of B" against "B instead of A"."""
    (old_for, old_against), (new_for, new_against) = _sides(pair.old), _sides(pair.new)
    dropped, taken = _find(pair.old, old_for & new_against), _find(pair.old, old_against & new_for)
    if dropped and taken and not old_against & new_against:
        return dropped[0].key, taken[0].key
    return None


def _sides(sentence: Sentence) -> tuple[set[str], set[str]]:
    advice = [word for word in sentence.content if not word.in_aside]
    favoured = {word.key for word in advice if not word.denied}
    refused = {word.key for word in advice if word.denied}
    return favoured - refused, refused - favoured


def _swapped_steps(pair: Pair) -> tuple[str, str] | None:
    """ "A before B" against "B before A" or "A after B"."""
    old, new = _steps(pair.old), _steps(pair.new)
    if not old or not new:
        return None
    delayed, advanced = old[0] & new[1], old[1] & new[0]
    kept = len(old[0] & new[0]) + len(old[1] & new[1])
    if delayed and advanced and len(delayed) + len(advanced) > kept:
        return _find(pair.old, delayed)[-1].key, _find(pair.old, advanced)[-1].key
    return None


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
    forwards = (marker.role is Role.BEFORE) != marker.denied
    return (left - right, right - left) if forwards else (right - left, left - right)


def _swapped_places(pair: Pair) -> tuple[str, str] | None:
    """The same sentence, but for two words that changed places and are not merely listed."""
    old, new = pair.old.words, pair.new.words
    if len(old) != len(new):
        return None
    moved = [place for place in range(len(old)) if old[place].key != new[place].key]
    if len(moved) != 2:
        return None
    first, second = moved
    if (old[first].key, old[second].key) != (new[second].key, new[first].key):
        return None
    between = old[first + 1 : second]
    listed = (
        not between
        or between[-1].folded in grammar.CONJUNCTIONS
        or (between[0].folded in grammar.CONJUNCTIONS)
    )
    if listed or {old[first].role, old[second].role} != {Role.CONTENT}:
        return None
    return old[first].key, old[second].key


def opposed_words(pair: Pair) -> Iterator[tuple[Word, Word]]:
    """Words from the two ends of a scale, one in each sentence only."""
    ours = [word for word in pair.old.content if word.key not in pair.new.keys]
    ends = {
        vocabulary.SCALES[word.key]: word
        for word in pair.new.content
        if word.key in vocabulary.SCALES and word.key not in pair.old.keys
    }
    for word in ours:
        scale, end = vocabulary.SCALES.get(word.key, (-1, False))
        if (other := ends.get((scale, not end))) and (scale, end) not in ends:
            yield word, other
    for each in pair.substitutions:
        if vocabulary.negates(each.old[0].folded, each.new[0].folded):
            yield each.old[0], each.new[0]


def opposite(pair: Pair) -> Cause | None:
    opposed = list(opposed_words(pair))
    # Two reversals are two cases, or the same advice seen from its other side.
    if len({(old.key, new.key) for old, new in opposed}) != 1:
        return None
    old, new = opposed[0]
    if old.denied != new.denied or old.in_aside or new.in_aside:
        return None
    ours = {word.key for word in pair.old.clauses[old.clause]} - {old.key}
    theirs = {word.key for word in pair.new.clauses[new.clause]} - {new.key}
    if ours - pair.new.keys and theirs - pair.old.keys and pair.likeness < 0.65:
        return None
    if not ours & theirs and not pair.same_frame:
        return None
    return _change("opposite", "a word became its opposite", old.text, new.text)


def negation(pair: Pair, comparison: Comparison) -> Cause | None:
    if next(opposed_words(pair), None):  # "Do not enable" agrees with "disable".
        return None
    if denier := _denial(pair.new, pair.old, comparison.old):
        return Cause("negation", f"a negation was added, “{denier.text}”", (), (denier.text,))
    if denier := _denial(pair.old, pair.new, comparison.new):
        return Cause("negation", f"a negation was dropped, “{denier.text}”", (denier.text,), ())
    return None


def _denial(sentence: Sentence, other: Sentence, others: list[Sentence]) -> Word | None:
    """The word by which a sentence denies what the other affirms."""
    if not sentence.denied or _outline(sentence) != _outline(other):
        return None
    if [word.key for word in sentence.content] == [word.key for word in other.content]:
        twins = zip(sentence.content, other.content, strict=True)
        flipped = [ours for ours, theirs in twins if ours.denied and not theirs.denied]
        same_count = _deniers(sentence) == _deniers(other)
        return flipped[0].denied_by if flipped and not same_count else None
    if len(others) > 1 and other is others[0] and len(other.words) == len(other.content) <= 3:
        return None  # A heading names a subject and takes no side.
    for denier, scope in scopes(sentence).items():
        keys = {word.key for word in scope}
        if scope[0].key in other.affirmed and _covers(sentence, denier, keys, other):
            denied_too = any(2 * len(keys & each.denied) >= len(keys) for each in others)
            if not denied_too:
                return denier
    return None


def _deniers(sentence: Sentence) -> int:
    return len({word.denied_by for word in sentence.content} - {None})


def _outline(sentence: Sentence) -> tuple[bool, set[Role]]:
    """What makes a denial conditional; sentences that differ in it cannot simply be opposed."""
    limited = any(
        word.folded in grammar.LIMITERS
        and (
            word.role is not Role.WITHOUT
            or _deniers(sentence) != 1
            or any(each.role is Role.NOT for each in sentence.words)
        )
        for word in sentence.words
    )
    return limited, {word.role for word in sentence.words} & {Role.BEFORE, Role.AFTER}


def scopes(sentence: Sentence) -> dict[Word, list[Word]]:
    """Each denying word of the advice itself, with the words that it denies."""
    found: dict[Word, list[Word]] = {}
    for word in sentence.content:
        if word.denied_by and not word.in_aside:
            found.setdefault(word.denied_by, []).append(word)
    return found


def _covers(sentence: Sentence, denier: Word, scope: set[str], other: Sentence) -> bool:
    """Whether the other sentence affirms this very thing, and not one that merely shares words."""
    clause = {word.key for word in sentence.clauses[denier.clause]}
    head = next(word for word in other.content if word.key in scope and not word.in_aside)
    theirs = {word.key for word in other.clauses[head.clause]}
    extra = theirs - sentence.keys
    if denier.role in (Role.INSTEAD, Role.REPLACE):
        chosen = sentence.affirmed - other.keys
        return scope <= other.affirmed and bool(chosen) and len(extra) <= 1
    missing = clause - other.keys
    if missing:
        return (not extra and 3 * len(missing) <= len(clause)) or 5 * len(missing | extra) <= len(
            clause
        ) + 1
    return len(extra) <= len(clause) - 1


def names_subject(change: Substitution) -> bool:
    """Whether a substitution changes what is spoken of, rather than what is said about it."""
    if _same_group(change, vocabulary.SUBJECTS):
        return change.lead not in grammar.CHOOSERS
    return change.lead in grammar.SUBJECT_LEADS


def _same_group(change: Substitution, groups: dict[str, int]) -> bool:
    ours, theirs = ({groups.get(word.key) for word in run} for run in (change.old, change.new))
    return bool(ours & theirs - {None})


def changed_value(pair: Pair) -> Cause | None:
    """One choice took another's place in a sentence that is otherwise the same."""
    if not pair.same_frame or len(pair.substitutions) != 1:
        return _rival_choice(pair)
    change = pair.substitutions[0]
    old, new = change.old, change.new
    if any(word.denied or word.in_aside for word in (*old, *new)):
        return None
    rivals = _same_group(change, vocabulary.RIVALS)
    ends_clause = old[-1] is pair.old.clauses[old[-1].clause][-1]
    named = old[0].is_name and new[0].is_name
    chosen = change.lead in grammar.VALUE_LEADS and (
        ends_clause or (named and change.lead in grammar.CHOOSERS)
    )
    if rivals or (
        chosen and max(len(old), len(new)) <= 3 and len(pair.old.keys & pair.new.keys) > 0
    ):
        return _change("value", "a value changed", pair.old.quote(old), pair.new.quote(new))
    return None


def _rival_choice(pair: Pair) -> Cause | None:
    """Reworded advice that settles on another of a few known choices."""
    ours, theirs = (
        {
            vocabulary.RIVALS[word.key]: word
            for word in sentence.content
            if word.key in vocabulary.RIVALS and word.key in sentence.affirmed - other.keys
        }
        for sentence, other in ((pair.old, pair.new), (pair.new, pair.old))
    )
    for group in sorted(ours.keys() & theirs.keys()):
        if pair.likeness >= 0.5:
            return _change("value", "a value changed", ours[group].text, theirs[group].text)
    return None
