"""Keeps a rule's `@path` from being read as an import.

Claude Code sends the model every file that CLAUDE.md or AGENTS.md names as `@path`, unless the
name is in code. So a mention is put in backticks. Where Markdown parsers could pair the backticks
in different ways, its `@` gets a backslash, which is safe under any pairing.
"""

import re
from itertools import groupby

from console.rules.block_parser import block_tokens

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_ESCAPE = rf"\\{_PUNCTUATION}"
# An import starts after a space or after markup, so an e-mail address is none.
_AT = rf"(?:(?<![^\s*_~`|;\[\])>])|(?<={_ESCAPE}))@(?=[\w./~-])"
_SPAN = r"`[^`\n]+(?<!\\)`(?!`)"
_ESCAPE_OR_AT = re.compile(rf"{_ESCAPE}|(?P<at>{_AT})")
_ESCAPE_OR_SPAN = re.compile(rf"\\(?!`){_PUNCTUATION}|(?<![`\\])({_SPAN})")
_ESCAPE_SPAN_OR_MENTION = re.compile(
    rf"{_ESCAPE}|(?P<span>{_SPAN})|(?P<mention>{_AT}[\w./~@*+-]++)"
)
_SIMPLE_LINK_OR_TAG = re.compile(r"""\[[^\[\]`\\]*+\](?:\([^\s()<`\\]*+\)|(?!\())|<[^<>`"'?!]*+>""")
_IN_LIST = re.compile(r"\A\s|^[ >]*+(?:[-*+]|\d++[.)])(?!\S)", re.MULTILINE)
# The last word of a code span names no file, since the closing backtick counts as part of it.
_IMPORT_IN_LIST = re.compile(r"(?<=\s)@(?=[\w./~-])(?![^\s`#\\]*+`[^\s/#]*+(?!\S))")
# A link's definition, which may span lines, or a fence that is not valid.
_ODD_LINE = re.compile(r"\]:|^ *+(?:\[(?:\\.?|[^\]\\\n])*+$|```)", re.MULTILINE)


def without_imports(text: str) -> str:
    """The Markdown with no mention that would import a file. Doing it twice changes no more."""
    if not re.search(_AT, text):
        return text
    lines, code = text.split("\n"), _code_lines(text)
    parts = []
    for is_prose, numbers in groupby(range(len(lines)), lambda n: bool(lines[n]) and n not in code):
        part = "\n".join(lines[number] for number in numbers)
        parts.append(paragraph_without_imports(part) if is_prose else part)
    return "\n".join(parts)


def paragraph_without_imports(text: str) -> str:
    """As `without_imports`, for a text that holds no code block, such as a title."""
    wrapped = _ESCAPE_SPAN_OR_MENTION.sub(_in_backticks, text)
    if not _has_only_clear_spans(wrapped):
        return _ESCAPE_OR_AT.sub(lambda found: "\\@" if found["at"] else found[0], text)
    # In a list item Claude Code also reads the inside of code spans.
    return _IMPORT_IN_LIST.sub(r"\\@", wrapped) if _IN_LIST.search(text) else wrapped


def _in_backticks(found: re.Match[str]) -> str:
    if not (mention := found["mention"]):
        return found[0]
    # A full stop or the end of an emphasis stays outside.
    end = max(len(mention.rstrip(".*_~")), 2)
    return f"`{mention[:end]}`{mention[end:]}"


def _has_only_clear_spans(text: str) -> bool:
    """Whether each backtick pairs with the next on its line, and no link or tag ends in a span."""
    parts = _ESCAPE_OR_SPAN.split(_SIMPLE_LINK_OR_TAG.sub(" ", text))
    prose, code = "".join(parts[::2]), "".join(filter(None, parts[1::2]))
    cut_by_tag = "<" in prose and ">" in code
    cut_by_link = "[" in prose and ("]" in code or ")" in code)
    return not ("`" in prose or cut_by_tag or cut_by_link)


def _code_lines(text: str) -> set[int]:
    """The numbers of the lines that any parser takes for code, and so need no change.

    Parsers disagree on where odd blocks end, so no block that follows one is relied on.
    """
    lines = text.split("\n")
    code: set[int] = set()
    has_nesting = False
    for token in block_tokens(text):
        start, end = token.map or (0, 0)
        has_nesting = has_nesting or token.type in ("list_item_open", "blockquote_open")
        if token.type == "html_block" or (
            token.type == "inline" and _ODD_LINE.search(token.content)
        ):
            break
        if token.type == "fence" and not _is_plain_fence(lines[start:end], token.markup):
            break
        if token.type == "fence" or (token.type == "code_block" and not has_nesting):
            code.update(range(start, end))
    return code


def _is_plain_fence(lines: list[str], fence: str) -> bool:
    """Whether the fences have lines of their own, and nothing between them looks like one."""
    indent = lines[0].partition(fence)[0]
    return (
        not indent.strip(" ")
        and len(lines) > 1
        and lines[-1] == indent + fence
        and all(line.startswith(indent) for line in lines if line)
        and not any(line.lstrip().startswith(fence) for line in lines[1:-1])
    )
