"""The one place that turns a user's file into text."""

import codecs
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from console.errors import LessondeskError

SMALL_FILE_BYTES = 64 * 1024 * 1024

# What `json.detect_encoding` calls the encodings that it knows by a byte-order mark.
_MARKED = ("utf-8-sig", "utf-16", "utf-32")


def read_text(path: Path) -> str:
    """A small file's text, without its byte-order mark and with `\\n` for every line ending."""
    return unify_newlines(read_exact(path))


def read_exact(path: Path) -> str:
    """A small file's text, without its byte-order mark but with its own line endings."""
    try:
        with path.open("rb") as file:
            data = file.read(SMALL_FILE_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    if len(data) > SMALL_FILE_BYTES:
        raise LessondeskError("too_large", f"{path} is larger than the limit of 64 MB")
    return "".join(decode([data], path))


def unify_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unreadable(path: Path, error: OSError) -> LessondeskError:
    code = "file_not_found" if isinstance(error, FileNotFoundError) else "file_unreadable"
    return LessondeskError(code, f"Cannot read {path}: {error.strerror or error}")


def decode(
    chunks: Iterable[bytes],
    path: Path,
    encoding: str | None = None,
    hint: str = "Save it as UTF-8.",
) -> Iterator[str]:
    """Decode a file piece by piece. The error for bytes that are not text names their line.

    A byte-order mark overrules `encoding`. With neither, the file must be some form of Unicode.
    """
    decoder = None
    line = 1
    try:
        for chunk in chunks:
            if decoder is None:
                detected = json.detect_encoding(chunk)
                encoding = encoding if encoding and detected not in _MARKED else detected
                decoder = codecs.getincrementaldecoder(encoding)()
            text = decoder.decode(chunk)
            _refuse_nul(text, path, line)
            line += text.count("\n")
            yield text
        if decoder is not None:
            yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        name = str(encoding).removesuffix("-sig").upper()
        message = f"{path} is not valid {name} text: see line {line}"
        raise LessondeskError("bad_encoding", message, hint) from error


def _refuse_nul(text: str, path: Path, first_line: int) -> None:
    position = text.find("\0")
    if position >= 0:
        line = first_line + text.count("\n", 0, position)
        raise LessondeskError(
            "bad_encoding",
            f"{path} has a NUL byte on line {line}",
            "It is damaged, or not a text file.",
        )
