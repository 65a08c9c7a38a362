"""A text file, whatever its encoding, as whole lines of UTF-8."""

import codecs
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assay.landing.readers.encodings import encoding_of
from assay.landing.readers.packing import Content
from assay.landing.readers.reading import MOST_RECORD_BYTES, Refused, TooLong

BLOCK_BYTES = 4 * 2**20
NOT_TEXT = (
    "the record has bytes that are not valid in the file's encoding"
    "; if the file has another, name it in `format.encoding`"
)

_LEAST_FOR_NUMPY = 4096
_SIGNATURES = {
    b"\x89PNG": "a PNG picture",
    b"\xff\xd8\xff": "a JPEG picture",
    b"%PDF-": "a PDF document",
    b"PK\x03\x04": "a zip archive or a workbook",
    b"\xd0\xcf\x11\xe0": "an old Office document",
    b"PAR1\x15": "Parquet",
}

_UTF8 = (
    r"\A(?:[\x00-\x7f]|[\xc2-\xdf]{0}|\xe0[\xa0-\xbf]{0}|[\xe1-\xec\xee\xef]{0}{0}|\xed[\x80-\x9f]{0}"
    r"|\xf0[\x90-\xbf]{0}{0}|[\xf1-\xf3]{0}{0}{0}|\xf4[\x80-\x8f]{0}{0})*\z"
).format(r"[\x80-\xbf]")

# An undecodable byte becomes one that is not UTF-8 either, and so spoils only its own record.
codecs.register_error("assay", lambda error: ("\udcff", error.end))  # type: ignore[attr-defined]


class Lines:
    """A window on the file. `number` is the line, as an editor counts them, at its start."""

    def __init__(self, content: Content, declared_encoding: str | None) -> None:
        self.number = 1
        start = next(content.chunks(), b"")
        for signature, kind in _SIGNATURES.items():
            if start.startswith(signature):
                raise Refused(f"the file is {kind}, not the text that its name says")
        self.encoding, mark, is_guess = encoding_of(start, content.chunks(), declared_encoding)
        self.how: dict[str, object] = {"encoding": self.encoding}
        self.how |= {"encoding_guessed": True} if is_guess else {}
        self._chunks = content.chunks(skip=len(mark))
        if self.encoding != "utf-8":
            self._chunks = _as_utf8(self._chunks, self.encoding)
        self._buffer, self._start = b"", 0
        self._has_more = True

    def peek(self, size: int) -> bytes:
        """The whole lines within about `size` bytes, and at least one. Empty at the end."""
        self._fill(size)
        if len(self._buffer) - self._start <= size:
            return self._buffer[self._start :]
        if (end := end_of_last_line(self._buffer, self._start + size)) > self._start:
            return self._buffer[self._start : end]
        if size > MOST_RECORD_BYTES:
            raise TooLong(f"line {self.number} is longer than the limit of 16 MiB for a record")
        return self.peek(min(4 * size, MOST_RECORD_BYTES + 1))

    def peek_bytes(self, size: int) -> bytes:
        """About `size` bytes, wherever in a line they end, but never between CR and LF."""
        self._fill(size)
        end = self._start + size
        return self._buffer[self._start : end + (self._buffer[end - 1 : end + 1] == b"\r\n")]

    def is_rest(self, window: bytes) -> bool:
        return not self._has_more and len(window) == len(self._buffer) - self._start

    def advance(self, size: int, count_lines: int | None = None) -> None:
        """`count_lines` spares counting the line ends in those bytes."""
        if count_lines is None:
            count_lines = count_line_ends(self._buffer[self._start : self._start + size])
        self.number += count_lines
        self._start += size

    def _fill(self, size: int) -> None:
        while self._has_more and len(self._buffer) - self._start <= size:
            chunk = next(self._chunks, None)
            self._has_more = chunk is not None
            self._buffer, self._start = self._buffer[self._start :] + (chunk or b""), 0


def end_of_last_line(text: bytes, limit: int) -> int:
    """Where the last line end that starts before `limit` finishes, or 0."""
    end = max(text.rfind(b"\n", 0, limit), text.rfind(b"\r", 0, limit)) + 1
    return end + 1 if end and text[end - 1 : end + 1] == b"\r\n" else end


def count_line_ends(text: bytes) -> int:
    if len(text) < _LEAST_FOR_NUMPY:
        return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")
    return int(np.count_nonzero(_are_line_ends(text)))


def _are_line_ends(text: bytes) -> np.ndarray:
    codes = np.frombuffer(text, np.uint8)
    is_end: np.ndarray = codes == ord("\n")
    if b"\r" in text:
        is_end |= (codes == ord("\r")) & ~np.append(is_end[1:], False)
    return is_end


def split_lines(block: bytes) -> tuple[pa.Array, np.ndarray]:
    """Each line with its ending; and where each starts, followed by the block's length."""
    is_end = _are_line_ends(block)
    is_end[-1] = True
    starts = np.concatenate([[0], np.flatnonzero(is_end) + 1])
    return pieces(block, starts), starts


def pieces(block: bytes, bounds: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(block)]
    return pa.Array.from_buffers(pa.binary(), len(bounds) - 1, buffers)


def are_utf8(texts: pa.Array) -> pa.Array:
    return pc.match_substring_regex(texts, _UTF8)


def _as_utf8(content: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(content, encoding, errors="assay"):
            yield text.encode("utf-8", "surrogateescape")
    except UnicodeError as error:
        raise Refused(f"the file is not {encoding} ({error}); correct `format.encoding`") from None
