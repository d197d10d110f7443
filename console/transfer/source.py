"""A file to import, which can be read as text more than once, in little memory."""

import gzip
import hashlib
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, IncrementalNewlineDecoder
from pathlib import Path

from console.errors import LessondeskError
from console.files.decoding import decode, unreadable

MAX_BYTES = 1024**3
MAX_ROW_CHARS = 4 * 1024**2

_CHUNK_BYTES = 256 * 1024
_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook",
    b"SQLite format": "an SQLite database",
}
_ENCODING_HINT = "Save it as UTF-8, or name its encoding, such as `--encoding cp1252`."


class Source:
    def __init__(self, path: Path, file: BufferedIOBase, encoding: str | None) -> None:
        self.path = path
        self._file = file
        self._encoding = encoding

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def digest(self) -> str:
        self._file.seek(0)
        return hashlib.file_digest(self._file, "sha256").hexdigest()

    def chunks(self) -> Iterator[str]:
        """The text from its start, in pieces, with `\\n` for every line ending."""
        self._file.seek(0)
        pieces = iter(lambda: self._file.read(_CHUNK_BYTES), b"")
        newlines = IncrementalNewlineDecoder(None, translate=True)
        for text in decode(pieces, self.path, self._encoding, _ENCODING_HINT):
            yield newlines.decode(text)
        yield newlines.decode("", final=True)

    def lines(self) -> Iterator[str]:
        """The lines from the start, each with its `\\n`."""
        rest, number = "", 1
        for chunk in self.chunks():
            *whole, rest = (rest + chunk).split("\n")
            yield from (line + "\n" for line in whole)
            number += len(whole)
            if len(rest) > MAX_ROW_CHARS:
                raise row_too_long(self.path, number)
        if rest:
            yield rest


def row_too_long(path: Path, line: int) -> LessondeskError:
    return LessondeskError("too_large", f"{path}, line {line}: a row is over the limit of 4 MB")


@contextmanager
def open_source(path: Path, encoding: str | None = None) -> Iterator[Source]:
    """Open a file or a pipe, plain or gzipped, once it is known to be within the limit."""
    _check_encoding(encoding)
    with ExitStack() as stack:
        try:
            file: BufferedIOBase = stack.enter_context(path.open("rb"))
            if not file.seekable():
                spool = stack.enter_context(tempfile.TemporaryFile())
                spool.writelines(_limited(file, path))
                file = spool
            if file.seek(0, 2) > MAX_BYTES:
                raise _too_large(path)
            if _head(file).startswith(_GZIP):
                file = stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb"))
                for _ in _limited(file, path):
                    pass
            _refuse_other_formats(_head(file), path)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            message = f"{path} is a damaged or unfinished gzip file"
            raise LessondeskError("bad_file", message) from error
        except OSError as error:
            raise unreadable(path, error) from error
        yield Source(path, file, encoding)


def _check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise LessondeskError("bad_encoding", f"There is no encoding named {encoding!r}") from error


def _head(file: BufferedIOBase) -> bytes:
    file.seek(0)
    head = file.read(16)
    file.seek(0)
    return head


def _limited(file: BufferedIOBase, path: Path) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(_CHUNK_BYTES):
        size += len(chunk)
        if size > MAX_BYTES:
            raise _too_large(path)
        yield chunk


def _too_large(path: Path) -> LessondeskError:
    return LessondeskError("too_large", f"{path} holds more than the limit of 1 GB", "Split it.")


def _refuse_other_formats(head: bytes, path: Path) -> None:
    for magic, name in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise LessondeskError("unknown_format", f"{path} is {name}", "Save it as CSV UTF-8.")
