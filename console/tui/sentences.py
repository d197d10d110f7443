"""A text as sentences, and the edits that put one in or take one out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from console.text import normalised

_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "html_block"])
_ENDING = re.compile(
    r"""
      (?P<inside> `[^`\n]+` | 「[^「」\n]*」 | \b(?i:e\.g|i\.e|vs|cf|approx|incl|mrs?|dr)\.
                | \betc\.(?=\s[a-z(]) | (?<=[^\n]{50})\n(?=[a-z\d`(]) )
    | (?<![\s.!?…])[.!?…؟।]+["'”’)\]*_]*(?=\s)
    | [。！？]+[』）”’]*
    | \n
    """,
    re.VERBOSE,
)
"""Where a sentence ends. `inside` is what only looks so, such as the break in a wrapped line."""
_LIST_MARK = re.compile(r"^([-*+]|\d+[.)]) ")
_GAPS = ("", " ", "\n", "\n\n")


class Sentence(NamedTuple):
    """A `block` is a list item, a heading or a piece of code, and needs lines of its own."""

    start: int
    end: int
    text: str
    block: bool = False

    @property
    def key(self) -> str:
        return _key(self.text)


class Splice(NamedTuple):
    """`text` takes the place of `start` to `end`, and the cursor goes to `cursor`."""

    start: int
    end: int
    text: str
    cursor: int


@lru_cache(maxsize=64)
def split(text: str) -> tuple[Sentence, ...]:
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    found: list[Sentence] = []
    done = 0
    for first, last in _block_lines(text):
        start = line_starts[first]
        block = text[start : line_starts[last]].rstrip()
        found += [*_prose(text, done, start), Sentence(start, start + len(block), block, True)]
        done = start + len(block)
    return (*found, *_prose(text, done, len(text)))


def sentence_at(text: str, cursor: int) -> Sentence | None:
    """The last sentence that starts before the cursor, or at it if none ends there."""
    sentences = split(text)
    touching = (one for one in sentences if one.start <= cursor <= one.end)
    earlier = (one for one in reversed(sentences) if one.end < cursor)
    return next(touching, None) or next(earlier, None) or next(iter(sentences), None)


def insertion(text: str, cursor: int, new: Sentence) -> Splice:
    """Put `new` at the cursor, or after the sentence that the cursor is inside."""
    cursor = next((one.end for one in split(text) if one.start < cursor < one.end), cursor)
    before, after = text[:cursor], text[cursor:]
    # After words that the user typed and a space, the sentence goes on from those.
    goes_on = before.endswith(" ") and not new.block
    lead = next((gap for gap in _GAPS if goes_on or _stands_alone(before + gap, new, "")), "\n\n")
    fitting = (gap for gap in _GAPS if _stands_alone("", new, gap + after, len(split(after))))
    tail = next(fitting, "\n\n")
    # The space that followed the cursor would otherwise indent the next line.
    end = cursor + ("\n" in tail and after.startswith(" ") and not after.startswith("  "))
    return Splice(cursor, end, lead + new.text + tail, cursor + len(lead + new.text))


def removal(text: str, sentence: Sentence) -> Splice:
    """Take the sentence out. Of the gaps on its two sides, the wider stays."""
    sentences = split(text)
    start = max((one.end for one in sentences if one.end <= sentence.start), default=0)
    end = min((one.start for one in sentences if one.start >= sentence.end), default=len(text))
    gaps = text[start : sentence.start], text[sentence.end : end]
    wider = max(gaps, key=lambda gap: (gap.count("\n"), len(gap)))
    return Splice(start, end, wider if start and end < len(text) else "", start)


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    """Equal for sentences that say the same. Case counts after the first letter, as in `-R`."""
    words = _LIST_MARK.sub("", " ".join(normalised(text).split())).rstrip(".。")
    return words[:1].lower() + words[1:]


def _block_lines(text: str) -> Iterator[list[int]]:
    for token in _MARKDOWN.parse(text):
        # A paragraph has the level 0 unless it is in a list or a quote.
        is_item = token.type == "paragraph_open" and token.level > 0
        if token.map and (is_item or token.type in ("fence", "code_block", "heading_open")):
            yield token.map


def _prose(text: str, start: int, end: int) -> Iterator[Sentence]:
    cuts = [found.end() for found in _ENDING.finditer(text, start, end) if not found["inside"]]
    for left, right in pairwise([start, *cuts, end]):
        if words := text[left:right].strip():
            first = text.index(words, left)
            yield Sentence(first, first + len(words), words)


def _stands_alone(before: str, new: Sentence, after: str, following: int = 0) -> bool:
    """Whether `new` is still one sentence between these, with `following` more after it."""
    placed = new._replace(start=len(before), end=len(before) + len(new.text))
    sentences = split(before + new.text + after)
    return sentences[-1 - following :][:1] == (placed,)
