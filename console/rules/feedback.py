"""Quibbler's feedback file: the proposal that follows a user's edit, and the answer to it."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

from console.rules.quoting import derived_title, quoted_line

_END = "<!-- end of proposal -->"
# The second heading is that of the proposals which Quibbler's own reviewer once wrote.
_START = re.compile(r"^##\sQuibbler\s(?:Rule\s)?Proposal[^\S\n]*$", re.MULTILINE)
# A command begins its line. The block's instructions name the commands only within a line.
_COMMAND = re.compile(
    r"^[^\S\n]*@quibbler[^\S\n]+(accept|reject)\b(.*)$\n?", re.MULTILINE | re.IGNORECASE
)
_TITLE = re.compile(r"^\*\*Title:\*\*(.*)$", re.MULTILINE)
_RULE = re.compile(r"^\*\*Proposed\srule:\*\*", re.MULTILINE)
_VERDICT = re.compile(r"\W*(?:ISSUES FOUND|APPROVED)\W*")
_LABEL = re.compile(r"^(?:\d+[.)]\s+|[-*]\s+)?(?:\**(?:Problem|Recommendation)\**:\**\s*)?")
_MOST_QUOTED_LINES = 8
_MOST_CHARS = 500


@dataclass(frozen=True)
class Proposal:
    rule: str
    title: str = ""

    @property
    def name(self) -> str:
        return self.title or derived_title(self.rule)


@dataclass(frozen=True)
class Command:
    accepts: bool
    rule: str
    """What follows the command on its line: the user's own wording, if any."""


def commands(text: str) -> list[Command]:
    return [
        Command(found[1].lower() == "accept", _own_wording(found[2]))
        for found in _COMMAND.finditer(text)
    ]


def _own_wording(rest: str) -> str:
    """What follows a colon, or a sentence. A ", thanks" is no rule."""
    if rest.lstrip().startswith(":"):
        return rest.lstrip()[1:].strip()
    return rest.strip() if rest[:1].isspace() and len(rest.split()) > 2 else ""


def open_proposal(text: str) -> Proposal | None:
    _, block, _ = _around_block(_COMMAND.sub("", text))
    if not block:
        return None
    heading, *rule = _RULE.split(block.removesuffix(_END), maxsplit=1)
    title = _TITLE.search(heading)
    lines = "".join(rule).strip().split("\n")
    if not block.endswith(_END):
        lines = list(takewhile(lambda line: line.strip() not in ("", "---"), lines))
    return Proposal("\n".join(lines).strip(), title[1].strip() if title else "")


def answered(text: str, confirmation: str) -> str:
    """The feedback without its block and commands, and with a line that says what was done."""
    before, _, after = _around_block(_COMMAND.sub("", text))
    kept = [part.strip("\n") for part in (before, after) if part.strip()]
    return "\n\n".join([*kept, quoted_line(confirmation)]) + "\n"


def is_users_edit(old: str, new: str) -> bool:
    """False for a change of spacing, and for the reviewer's next message in the same file."""
    if old.split() == new.split() or not _points(old):
        return False
    if not _VERDICT.fullmatch(new.strip().partition("\n")[0]):
        return True
    if "APPROVED" in new[:30] and "APPROVED" not in old[:30]:
        return False
    if "Problem" not in new or set(_points(old)) & set(_points(new)):
        return True
    before, after = (" ".join(_points(text)).split()[:1000] for text in (old, new))
    return SequenceMatcher(None, before, after).ratio() >= 0.5


def proposal_block(old: str, new: str) -> str:
    """The block that asks for a rule, with a first draft for the agent or user to improve."""
    before, after = _points(old), _points(new)
    kept = set(before) & set(after)
    removed = [point for point in before if point not in kept]
    added = [point for point in after if point not in kept]
    draft = " ".join(added) or f"Do not raise this in reviews: {' '.join(removed)}"
    quotes = [f"> Taken out: {_short(point)}" for point in removed[:_MOST_QUOTED_LINES]]
    quotes += [f"> Put in: {_short(point)}" for point in added[:_MOST_QUOTED_LINES]]
    return "\n\n".join(
        [
            "## Quibbler Proposal",
            f"The user {'edited' if new.strip() else 'emptied'} this feedback.",
            *(["\n".join(quotes)] if quotes else []),
            "Agent: state the principle behind that change, put it in place of the draft below,\n"
            "and ask the user whether it should be a rule of this project. If they say yes, add\n"
            "the line `@quibbler accept` to this file. If no, add the line `@quibbler reject`.",
            "**Title:**",
            f"**Proposed rule:** {_short(draft) if quotes else ''}".rstrip(),
            f"{_END}\n",
        ]
    )


def _around_block(text: str) -> tuple[str, str, str]:
    start = _START.search(text)
    if start is None:
        return text, "", ""
    block, end, after = text[start.start() :].partition(_END)
    return text[: start.start()], block + end, after


def _points(text: str) -> list[str]:
    """The lines that say something, without their numbers and labels."""
    lines = (_LABEL.sub("", line.strip()) for line in _COMMAND.sub("", text).split("\n"))
    return [line for line in lines if re.search(r"\w", line) and not _VERDICT.fullmatch(line)]


def _short(text: str) -> str:
    return quoted_line(text if len(text) <= _MOST_CHARS else text[:_MOST_CHARS] + "…")
