"""Parses a text into sentences and words, and marks each word's clause and negation.

A word's *key* is its stem, shared with its synonyms. Sentences are compared by the keys of their
*content* words, which are those that are neither numbers nor listed in `grammar`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from console.similarity import grammar, vocabulary
from console.similarity.grammar import Role
from console.similarity.quantities import UNITS, Quantity, read_quantity
from console.similarity.stems import IDEOGRAPHS, fold, stem

_LETTER = rf"[^\W{IDEOGRAPHS}]"
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n")
_LIST_MARK = re.compile(r"^\s*(?:\d{1,2}[.)]|[-*•])(?:\s+|$)")
_TOKEN = re.compile(
    rf"""[{IDEOGRAPHS}]
    | (?<![\w-])--?[A-Za-z][A-Za-z0-9-]*
    | (?:(?<![\w-])-)?\d+(?:[.,:]\d+)+{_LETTER}* | (?<![\w-])-\d+
    | (?i:[nlds]|qu)['’](?=[^\W\d]{{2}})
    | (?i:non?-)?{_LETTER}+(?:[.'’]{_LETTER}+)*(?:\+\+|\#)?
    | [<>=!]= | [~^](?=\d) | [,;:()%<>=≤≥—–，；：、❌🚫⛔]""",
    re.VERBOSE,
)
_IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")
_CODE_LIKE = re.compile(r"[\d_.+#-]|.[A-Z]")
_PHRASES = {
    tuple(entry if _IDEOGRAPH.match(entry) else entry.split("_")): entry
    for entry in (*grammar.ROLES, *vocabulary.ENTRIES, *UNITS)
}
_PHRASE_OPENINGS = {parts[:2] for parts in _PHRASES if len(parts) > 1}
_PHRASE_LENGTHS = (4, 3, 2)
# "Flags are on by default": before these, "on" is the opposite of "off".
_AFTER_A_SWITCH = grammar.words("by in for at during when , ;")


@dataclass(slots=True, eq=False)
class Word:
    text: str
    folded: str
    key: str  # The same for a word's forms and its synonyms.
    role: Role
    start: int
    is_name: bool = False  # Code, or a proper name.
    quantity: Quantity | None = None
    near: frozenset[str] = frozenset()  # For an amount, the keys of the words around it.
    clause: int = 0
    in_aside: bool = False  # In a reason or a condition ("because…", "if…").
    negated_by: "Word | None" = None

    @property
    def negated(self) -> bool:
        return self.negated_by is not None


class Sentence:
    """A parsed sentence. Do not change one, because sentences are cached and shared."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = list(_words(text))
        _mark_amounts(text, self.words)
        _mark_clauses(self.words)
        self.content = [word for word in self.words if word.role is Role.CONTENT]
        self.numbers = [word for word in self.words if word.quantity]
        self.keys = frozenset(word.key for word in self.content)

    @cached_property
    def negated(self) -> frozenset[str]:
        return frozenset(word.key for word in self.content if word.negated)

    @cached_property
    def affirmed(self) -> frozenset[str]:
        """The keys of the main advice that the sentence never negates."""
        return frozenset(word.key for word in self.content if not word.in_aside) - self.negated

    @cached_property
    def clauses(self) -> dict[int, list[Word]]:
        clauses: dict[int, list[Word]] = {}
        for word in self.content:
            clauses.setdefault(word.clause, []).append(word)
        return clauses

    @cached_property
    def label(self) -> frozenset[str]:
        """The keys before the colon of "Soft line breaks: …"."""
        colon = next((word for word in self.words[:6] if word.folded == ":"), None)
        return frozenset(word.key for word in self.content if colon and word.start < colon.start)

    def quote(self, words: list[Word]) -> str:
        """The text from the first of the words to the last."""
        return self.text[words[0].start : words[-1].start + len(words[-1].text)]


def split_sentences(text: str) -> list[str]:
    parts = (_LIST_MARK.sub("", part).strip() for part in _SENTENCE_END.split(text))
    return [part for part in parts if part]


@lru_cache(maxsize=512)
def parse_sentence(text: str) -> Sentence:
    return Sentence(text)


def content_keys(text: str) -> set[str]:
    """The keys of a text's content words, without the cost of parsing its sentences."""
    meanings = (_key_and_role(fold(token)) for token in _TOKEN.findall(text))
    return {key for key, role in meanings if role is Role.CONTENT}


@lru_cache(maxsize=20_000)
def _key_and_role(folded: str) -> tuple[str, Role]:
    if role := grammar.ROLES.get(folded):
        return folded, role
    root = stem(folded)
    return vocabulary.SYNONYMS.get(root, root), Role.CONTENT


def _tokens(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Folded tokens and their places, with the words of a known phrase joined."""
    matches = list(_TOKEN.finditer(text))
    parts = [fold(match[0]) for match in matches]
    tokens, spans, at = [], [], 0
    while at < len(parts):
        token, length = parts[at], 1
        if tuple(parts[at : at + 2]) in _PHRASE_OPENINGS:
            for size in _PHRASE_LENGTHS:
                if at + size <= len(parts) and (
                    phrase := _PHRASES.get(tuple(parts[at : at + size]))
                ):
                    token, length = phrase, size
                    break
        tokens.append(token)
        spans.append((matches[at].start(), matches[at + length - 1].end()))
        at += length
    return tokens, spans


def _words(text: str) -> Iterator[Word]:
    tokens, spans = _tokens(text)
    # In a heading or a German sentence a capital says nothing about a word.
    capitals_name = 3 * sum(text[start].isupper() for start, _ in spans[1:]) <= len(spans) + 1
    at = 0
    while at < len(tokens):
        start, end = spans[at]
        folded = tokens[at]
        amount = read_quantity(tokens, at)
        if amount:
            quantity, at = amount
            written = text[start : spans[at - 1][1]]
            yield Word(written, folded, f"#{quantity.value}", Role.NUMBER, start, quantity=quantity)
            continue
        written = text[start:end]
        key, role = _key_and_role(folded)
        if at and len(written) == 1 and written.isupper() and written != "I" and written.isascii():
            role = Role.CONTENT  # The A of "use A instead of B".
        elif folded == "on" and (at + 1 == len(tokens) or tokens[at + 1] in _AFTER_A_SWITCH):
            key, role = _key_and_role("turn_on")
        is_name = (
            text[start - 1 : start] == "`"
            or (at > 0 and capitals_name and written[0].isupper())
            or bool(_CODE_LIKE.search(written))
        )
        yield Word(written, folded, key, role, start, is_name)
        at += 1


def _mark_amounts(text: str, words: list[Word]) -> None:
    """Note the words around each amount. The number in "step 2" or "#12" is a name instead."""
    for place, word in enumerate(words):
        if word.quantity is None:
            continue
        before, after = words[max(place - 4, 0) : place], words[place + 1 : place + 3]
        titled = place > 1 and before[-1].text.istitle()  # "the Phase 2 notes"
        counts = word.quantity.dimension or (after and after[0].role is Role.CONTENT and not titled)
        labelled = before and before[-1].folded in grammar.LABELS and not counts
        if labelled or text[word.start - 1 : word.start] == "#":
            word.role, word.quantity, word.is_name = Role.CONTENT, None, True
        else:
            word.near = frozenset(w.key for w in (*before, *after) if w.role is Role.CONTENT)


def _mark_clauses(words: list[Word]) -> None:
    _mark_rejected_choices(words)
    _join_negated_lists(words)
    clause: list[Word] = []
    number, in_aside = 0, False
    for word in words:
        if word.role in (Role.BREAK, Role.ASIDE):
            _mark_negations(clause)
            clause, number, in_aside = [], number + 1, word.role is Role.ASIDE
        word.clause, word.in_aside = number, in_aside
        clause.append(word)
    _mark_negations(clause)


def _mark_rejected_choices(words: list[Word]) -> None:
    """Find the "over" of "prefer A over B" and the "not" of "A, not B": both mean "instead of"."""
    present = {word.folded for word in words}
    joints = {"over"} if "over" in present else grammar.PREFERRED_TO
    prefers = "over" in present and len(words) <= 5  # "Composition over inheritance"
    for previous, word in pairwise(words):
        prefers = prefers or previous.role is Role.PREFER
        if prefers and word.folded in joints and previous.role is Role.CONTENT:
            word.role, prefers = Role.INSTEAD, False
        elif word.folded == "not" and previous.folded not in grammar.AUXILIARIES:
            word.role = Role.INSTEAD


def _join_negated_lists(words: list[Word]) -> None:
    """In "never log tokens, keys or names" the commas end no clause, so all three are negated."""
    commas: list[Word] | None = None
    for previous, word in zip([None, *words], words, strict=False):
        if word.role is Role.NOT:
            commas = []
        elif commas is None:
            continue
        elif word.folded == ",":
            commas.append(word)
        elif word.folded == "or" and commas and commas != [previous]:
            for comma in commas:
                comma.role = Role.FILLER
            commas = None
        elif word.role in (Role.BREAK, Role.ASIDE) or (
            commas and word.folded in grammar.CHOOSING_VERBS
        ):
            commas = None


def _mark_negations(clause: list[Word]) -> None:
    """Set `negated_by` on each word that a "not", "without" or "instead of" applies to."""
    negator: Word | None = None
    for word in clause:
        if word.role in (Role.NOT, Role.INSTEAD):
            negator = negator if negator and negator.role is word.role else word
        elif word.role in (Role.WITHOUT, Role.REPLACE):
            negator = None if negator else word
        elif negator and negator.role is Role.REPLACE and word.folded in grammar.REPLACED_BY:
            negator = None
        else:
            word.negated_by = negator
    stated = [word for word in clause if word.role in (Role.CONTENT, Role.NUMBER)]
    if negator is None:
        out_of = next((word for word in clause if word.folded == "out_of"), None)
        if out_of and any(word.folded in ("keep", "leave", "stay") for word in clause):
            _negate(stated, out_of)  # "Keep tokens out of logs" negates the whole clause.
    elif negator.role is Role.REPLACE:  # "Replace A" with no "with B" rejects nothing.
        _negate(clause, None)
    elif negator.role is Role.NOT and not any(word.negated for word in stated):
        _negate(stated, negator)  # "Mocks are forbidden" negates what came before.


def _negate(words: list[Word], negator: Word | None) -> None:
    for word in words:
        word.negated_by = negator
