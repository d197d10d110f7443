"""Reads a user's answers, secrets and text from the terminal or stdin."""

import getpass
import json
import sys

from console.cli.invocation import current
from console.cli.output import notice
from console.errors import LessondeskError

# Far more than any lesson, in any encoding; it only keeps an endless pipe from filling memory.
_MOST_BYTES = 1_000_000


def confirm(question: str) -> None:
    """Return only if the user agrees, now or by `--yes`."""
    if current().yes:
        return
    if not _has_keyboard():
        raise LessondeskError(
            "needs_yes", f"{question} There is no terminal to ask on", "Pass --yes to go ahead."
        )
    notice(f"{question} [y/N]", end=" ")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise LessondeskError("cancelled", "Nothing was changed.")


def text_or_stdin(text: str) -> str:
    """An argument's text, for which `-` stands for stdin."""
    return _read_stdin() if text == "-" else text


def secret(prompt: str) -> str:
    """From a prompt that does not echo, or from stdin."""
    if not _has_keyboard():
        return _read_stdin()
    try:
        return getpass.getpass(prompt)
    except EOFError:
        return ""


def _has_keyboard() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _read_stdin() -> str:
    data = sys.stdin.buffer.read(_MOST_BYTES + 1) if sys.stdin else b""
    if len(data) > _MOST_BYTES:
        raise LessondeskError(
            "too_long",
            "stdin holds more than 1 MB, and a body holds 20,000 characters",
            "For a file of lessons use `lessondesk import`.",
        )
    try:
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise LessondeskError(
            "invalid", f"stdin is not UTF-8, at byte {error.start + 1}", "Send plain text."
        ) from None
