"""Finds where one sentence negates what another affirms."""

from collections import Counter

from console.similarity import grammar
from console.similarity.grammar import Role
from console.similarity.sentence_pairs import Sentences
from console.similarity.sentences import Sentence, Word

# Each scope is checked against the whole of the other sentence, so their number is bounded.
MAX_SCOPES = 20


def find_negator(sentence: Sentence, other: Sentence, others: Sentences) -> Word | None:
    """The word in `sentence` that negates what `other` affirms.

    `others` are all the changed sentences of the text that `other` is from.
    """
    if inserted := _inserted_negator(sentence, other):
        return inserted
    if not sentence.negated or _conditions(sentence) != _conditions(other):
        return None
    if [word.key for word in sentence.content] == [word.key for word in other.content]:
        aligned = zip(sentence.content, other.content, strict=True)
        flipped = [ours for ours, theirs in aligned if ours.negated and not theirs.negated]
        return (
            flipped[0].negated_by
            if flipped and _count_negators(sentence) > _count_negators(other)
            else None
        )
    disputed = disputed_scopes(sentence, other, others)
    return next(
        (word for word, scope in disputed if _affirms_same_thing(sentence, word, scope, other)),
        None,
    )


def _inserted_negator(sentence: Sentence, other: Sentence) -> Word | None:
    """The "not" that is the only difference between the sentences, if there is one."""
    ours, theirs = (
        [word for word in each.words if word.role is not Role.FILLER] for each in (sentence, other)
    )
    if len(ours) != len(theirs) + 1:
        return None
    place = next((n for n, word in enumerate(theirs) if word.key != ours[n].key), len(theirs))
    rest_same = all(a.key == b.key for a, b in zip(ours[place + 1 :], theirs[place:], strict=True))
    return ours[place] if rest_same and ours[place].folded in grammar.LONE_NEGATORS else None


def disputed_scopes(
    sentence: Sentence, other: Sentence, others: Sentences
) -> list[tuple[Word, set[str]]]:
    """Each negating word with its scope (the keys that it negates), if `other` affirms that."""
    if len(others) > 1 and other is others[0] and len(other.words) == len(other.content) <= 3:
        return []  # `other` is a heading, which affirms nothing.
    scopes: dict[Word, list[str]] = {}
    for word in sentence.content:
        if word.negated_by and not word.in_aside:
            scopes.setdefault(word.negated_by, []).append(word.key)
    disputed = [
        (negator, set(keys))
        for negator, keys in scopes.items()
        if keys[0] in other.affirmed and not _negates_half(others, keys)
    ]
    return disputed[:MAX_SCOPES]


def _negates_half(sentences: Sentences, keys: list[str]) -> bool:
    negated = Counter(each for key in set(keys) for each in sentences.negating.get(key, ()))
    return 2 * max(negated.values(), default=0) >= len(keys)


def _count_negators(sentence: Sentence) -> int:
    return len({word.negated_by for word in sentence.content} - {None})


def _conditions(sentence: Sentence) -> set[str | Role]:
    """Words such as "unless" and "before". If these differ, a negation proves no conflict."""
    roles = {word.role for word in sentence.words}
    limiters = {
        word.folded
        for word in sentence.words
        if word.folded in grammar.LIMITERS and word.role is not Role.WITHOUT
    }
    order = roles & {Role.BEFORE, Role.AFTER}
    return {*limiters, *order}


def _affirms_same_thing(
    sentence: Sentence, negator: Word, scope: set[str], other: Sentence
) -> bool:
    """Whether the other sentence affirms the negated thing, and does not just share its words."""
    head = next(word for word in other.content if word.key in scope and not word.in_aside)
    affirming = other.clauses[head.clause]
    if any(word.negated_by and word.negated_by.role is Role.NOT for word in affirming):
        return False
    extra = {word.key for word in affirming} - sentence.keys
    if negator.role in (Role.INSTEAD, Role.REPLACE):
        return scope <= other.affirmed and bool(sentence.affirmed - other.keys) and len(extra) <= 1
    negating = sentence.clauses[negator.clause]
    if negator.role is Role.NOT and not negating[-1].negated:  # "Never merge without a review."
        return negating[-1].key in other.negated
    clause = {word.key for word in negating}
    missing = clause - other.keys
    if not missing:
        return len(extra) < len(clause)
    if not extra:
        return 3 * len(missing) <= len(clause)
    return 4 * len(missing | extra) <= len(clause) + 2
