"""A text file, whatever its compression and encoding, as whole lines of UTF-8."""

import codecs
import gzip
import itertools
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from assay.landing.reading import MOST_RECORD_BYTES, Refused

BLOCK_BYTES = 4 * 2**20
NOT_TEXT = "the record has bytes that are not valid in the file's encoding"

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SIGNATURES = {
    b"\x89PNG": "a PNG picture",
    b"\xff\xd8\xff": "a JPEG picture",
    b"%PDF-": "a PDF document",
    b"PK\x03\x04": "a zip archive or a workbook",
    b"\xd0\xcf\x11\xe0": "an old Office document",
    b"PAR1\x15": "Parquet",
}

# Bad bytes that point to damage and not to Windows-1252, where they are unused or very rare.
_DAMAGE = b"\x81\x8d\x8f\x90\x9d\xfe\xff".decode("ascii", "surrogateescape")

# An undecodable byte becomes one that is not UTF-8 either, and so spoils only its own record.
codecs.register_error("assay", lambda error: ("\udcff", error.end))  # type: ignore[attr-defined]


class Lines:
    """A window on the file. `number` is the line, as an editor counts them, at its start."""

    def __init__(self, file: BinaryIO, declared_encoding: str | None) -> None:
        self.number = 1
        self.is_compressed = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        chunks = _chunks(gzip.GzipFile(fileobj=file) if self.is_compressed else file)
        start = next(chunks, b"")
        mark = next((mark for mark in _MARKS if start.startswith(mark)), b"")
        stated = _MARKS.get(mark) or declared_encoding
        self.encoding = codecs.lookup(stated or "utf-8").name
        _require_text(start, self.encoding)
        chunks = itertools.chain([start[len(mark) :]], chunks)
        if self.encoding != "utf-8":
            chunks = _as_utf8(chunks, self.encoding)
        self._chunks = chunks if stated else _mostly_utf8(chunks)
        self._buffer = b""
        self._has_more = True

    def peek(self, size: int) -> bytes:
        """The whole lines within about `size` bytes, and at least one. Empty at the end."""
        while self._has_more and len(self._buffer) <= size:
            chunk = next(self._chunks, None)
            self._has_more = chunk is not None
            self._buffer += chunk or b""
        if len(self._buffer) <= size:
            return self._buffer
        if end := end_of_last_line(self._buffer, size):
            return self._buffer[:end]
        if size > MOST_RECORD_BYTES:
            raise Refused(f"line {self.number} is longer than the limit of 16 MiB for a record")
        return self.peek(min(4 * size, MOST_RECORD_BYTES + 1))

    def is_rest(self, window: bytes) -> bool:
        return not self._has_more and len(window) == len(self._buffer)

    def advance(self, size: int) -> None:
        self.number += count_line_ends(self._buffer[:size])
        self._buffer = self._buffer[size:]

    @property
    def how(self) -> dict[str, object]:
        compression = {"compression": "gzip"} if self.is_compressed else {}
        return {"encoding": self.encoding, **compression}


def end_of_last_line(text: bytes, limit: int) -> int:
    """Where the last line end that starts before `limit` finishes, or 0."""
    end = max(text.rfind(b"\n", 0, limit), text.rfind(b"\r", 0, limit)) + 1
    return end + 1 if end and text[end - 1 : end + 1] == b"\r\n" else end


def count_line_ends(text: bytes) -> int:
    returns = text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0
    return text.count(b"\n") + returns


def shown(text: bytes) -> str:
    """Text that may have bad bytes, with each as \\xNN."""
    return text.decode("utf-8", "backslashreplace")


def is_utf8(text: bytes) -> bool:
    try:
        return text.isascii() or bool(text.decode())
    except UnicodeDecodeError:
        return False


def _chunks(file: BinaryIO | gzip.GzipFile) -> Iterator[bytes]:
    try:
        while chunk := file.read(BLOCK_BYTES):
            yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise Refused(f"the gzip file is cut off or damaged ({error}); send it again") from None


def _require_text(start: bytes, encoding: str) -> None:
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise Refused(f"the file is {kind}, not the text that its name says")
    sample = start[:4096]
    if not encoding.startswith(("utf-16", "utf-32")) and sample.count(0) * 10 > len(sample):
        raise Refused(
            "the file is binary, or UTF-16 with no byte order mark; if it is text, name its "
            "encoding in the contract, such as `format: {encoding: utf-16-le}`"
        )


def _as_utf8(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding, errors="assay"):
            yield text.encode("utf-8", "surrogateescape")
    except UnicodeError as error:
        raise Refused(f"the file is not {encoding} ({error}); correct `format.encoding`") from None


def _mostly_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Passes UTF-8 with the odd bad byte. Refuses, at its end, a file in which bytes that look
    like another encoding outnumber the characters that show it to be UTF-8."""
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    count_good = count_bad = 0
    for chunk in chunks:
        if not chunk.isascii():
            text = decoder.decode(chunk)
            count_ascii = len(text.encode("ascii", "ignore"))
            count_valid = len(text.encode("utf-8", "ignore").decode())
            count_good += count_valid - count_ascii
            count_bad += len(text) - count_valid - sum(map(text.count, _DAMAGE))
        yield chunk
    if count_bad > count_good:
        raise Refused(
            "the file is not UTF-8; name its encoding in the contract, such as "
            "`format: {encoding: windows-1252}`, and the next build reads it again"
        )
