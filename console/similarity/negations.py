"""Finds where one sentence denies the very thing that another affirms."""

from collections import Counter

from console.similarity import grammar
from console.similarity.grammar import Role
from console.similarity.sentence_pairs import Sentences
from console.similarity.sentences import Sentence, Word

# Each scope is checked against the whole of the other sentence, so their number is bounded.
MAX_SCOPES = 20


def find_denial(sentence: Sentence, other: Sentence, others: Sentences) -> Word | None:
    """The denying word. `others` are all the changed sentences of the text that has `other`."""
    if inserted := _inserted_denier(sentence, other):
        return inserted
    if not sentence.denied or _conditions(sentence) != _conditions(other):
        return None
    if [word.key for word in sentence.content] == [word.key for word in other.content]:
        twins = zip(sentence.content, other.content, strict=True)
        flipped = [ours for ours, theirs in twins if ours.denied and not theirs.denied]
        return flipped[0].denied_by if flipped and _deniers(sentence) > _deniers(other) else None
    contested = contested_scopes(sentence, other, others)
    return next((word for word, scope in contested if _covers(sentence, word, scope, other)), None)


def _inserted_denier(sentence: Sentence, other: Sentence) -> Word | None:
    """The "not" by which alone the sentences differ, whatever it applies to."""
    ours, theirs = (
        [word for word in each.words if word.role is not Role.FILLER] for each in (sentence, other)
    )
    if len(ours) != len(theirs) + 1:
        return None
    place = next((n for n, word in enumerate(theirs) if word.key != ours[n].key), len(theirs))
    rest_same = all(a.key == b.key for a, b in zip(ours[place + 1 :], theirs[place:], strict=True))
    return ours[place] if rest_same and ours[place].folded in grammar.LONE_DENIERS else None


def contested_scopes(
    sentence: Sentence, other: Sentence, others: Sentences
) -> list[tuple[Word, set[str]]]:
    """Each denying word, with the keys that it denies, where the other text affirms the first."""
    if len(others) > 1 and other is others[0] and len(other.words) == len(other.content) <= 3:
        return []  # A heading names a subject and takes no side.
    scopes: dict[Word, list[str]] = {}
    for word in sentence.content:
        if word.denied_by and not word.in_aside:
            scopes.setdefault(word.denied_by, []).append(word.key)
    contested = [
        (denier, set(keys))
        for denier, keys in scopes.items()
        if keys[0] in other.affirmed and not _denies_half(others, keys)
    ]
    return contested[:MAX_SCOPES]


def _denies_half(sentences: Sentences, keys: list[str]) -> bool:
    denied = Counter(each for key in set(keys) for each in sentences.denying.get(key, ()))
    return 2 * max(denied.values(), default=0) >= len(keys)


def _deniers(sentence: Sentence) -> int:
    return len({word.denied_by for word in sentence.content} - {None})


def _conditions(sentence: Sentence) -> set[str | Role]:
    """What makes a denial conditional. Sentences that differ in this cannot simply be opposed."""
    roles = {word.role for word in sentence.words}
    limiters = {
        word.folded
        for word in sentence.words
        if word.folded in grammar.LIMITERS and word.role is not Role.WITHOUT
    }
    order = roles & {Role.BEFORE, Role.AFTER}
    return {*limiters, *order}


def _covers(sentence: Sentence, denier: Word, scope: set[str], other: Sentence) -> bool:
    """Whether the other sentence affirms this very thing, and not one that merely shares words."""
    head = next(word for word in other.content if word.key in scope and not word.in_aside)
    affirming = other.clauses[head.clause]
    if any(word.denied_by and word.denied_by.role is Role.NOT for word in affirming):
        return False
    extra = {word.key for word in affirming} - sentence.keys
    if denier.role in (Role.INSTEAD, Role.REPLACE):
        return scope <= other.affirmed and bool(sentence.affirmed - other.keys) and len(extra) <= 1
    denying = sentence.clauses[denier.clause]
    if denier.role is Role.NOT and not denying[-1].denied:  # "Never merge without a review."
        return denying[-1].key in other.denied
    clause = {word.key for word in denying}
    missing = clause - other.keys
    if not missing:
        return len(extra) < len(clause)
    if not extra:
        return 3 * len(missing) <= len(clause)
    return 4 * len(missing | extra) <= len(clause) + 2
