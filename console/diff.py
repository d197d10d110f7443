"""The one word diff, as data: the console and the commands each draw it in their own way."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

# Scripts written without spaces are compared a character at a time.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|\d+(?:[.,]\d+)+|[^\W{_UNSPACED}]+(?:['’]\w+)?|\s+|.", re.S)
# Above this many tokens difflib is allowed its shortcut, which marks a little more than changed.
_EXACT_UP_TO = 1200


@dataclass(frozen=True)
class Span:
    """A run of text. `cause` marks the changed words that make two lessons conflict."""

    text: str
    changed: bool = False
    cause: bool = False


@dataclass(frozen=True)
class WordDiff:
    """Each side's spans, joined, give that side's text exactly."""

    old: list[Span]
    new: list[Span]


def word_diff(
    old: str, new: str, old_cause: Iterable[str] = (), new_cause: Iterable[str] = ()
) -> WordDiff:
    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    old_words, new_words = _word_places(old_tokens), _word_places(new_tokens)
    matcher = SequenceMatcher(
        None,
        [old_tokens[place] for place in old_words],
        [new_tokens[place] for place in new_words],
        autojunk=len(new_words) > _EXACT_UP_TO,
    )
    old_changed: set[int] = set()
    new_changed: set[int] = set()
    for action, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if action != "equal":
            old_changed.update(_covering(old_words[old_from:old_to]))
            new_changed.update(_covering(new_words[new_from:new_to]))
    return WordDiff(
        _spans(old_tokens, old_changed, old_cause), _spans(new_tokens, new_changed, new_cause)
    )


def _word_places(tokens: Sequence[str]) -> list[int]:
    return [place for place, token in enumerate(tokens) if not token.isspace()]


def _covering(places: Sequence[int]) -> range:
    """The changed words with the spaces between them, so that a phrase is one mark."""
    return range(places[0], places[-1] + 1) if places else range(0)


def _spans(tokens: Sequence[str], changed: set[int], cause: Iterable[str]) -> list[Span]:
    cause_tokens = {token for words in cause for token in _TOKEN.findall(words) if token.strip()}

    def marks(place: int) -> tuple[bool, bool]:
        return place in changed, place in changed and tokens[place] in cause_tokens

    return [
        Span("".join(tokens[place] for place in places), *mark)
        for mark, places in groupby(range(len(tokens)), marks)
    ]
