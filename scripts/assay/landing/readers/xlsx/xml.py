"""A workbook's XML as a stream of events, in memory that does not grow with it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, NamedTuple
from xml.parsers import expat
from xml.sax import saxutils

from assay.landing.readers.reading import MOST_NESTING, MOST_RECORD_BYTES, Refused

Closed = tuple[str, str, dict[str, str], str]
"""An element's name, its parent's name, its attributes and its text."""

USUAL = "#usual"
TEXT = r"(?:[^<>&\x00-\x08\x0b-\x1f\ufffe\uffff]++|&(?:amp|lt|gt|quot|apos);)*+"
"""A pattern for text that `unescape` reads as the parser would."""

_CHUNK_BYTES = 2**16
_QUOTES = {"&quot;": '"', "&apos;": "'"}


class Usual(NamedTuple):
    """How programs write an element that a part has very many of."""

    closing_tag: bytes
    run: re.Pattern[str]


def unescape(text: str) -> str:
    return saxutils.unescape(text, _QUOTES) if "&" in text else text


def elements(part: IO[bytes], usual: Usual | None = None) -> Iterator[tuple[bool, Closed]]:
    """Each element as it closes, after False; and each `row` also as it opens, after True. Names
    are without their prefixes, so Strict and Transitional workbooks read alike.

    A run of `usual` elements may come as the text of one that is named USUAL.
    """
    found: list[tuple[bool, Closed]] = []
    opened: list[tuple[str, dict[str, str]]] = [("", {})]
    texts: list[str] = []
    closed_at, is_utf8 = -1, True

    def start(tag: str, attributes: dict[str, str]) -> None:
        name = _local(tag)
        if name == "row":
            found.append((True, (name, "", attributes, "")))
        opened.append((name, attributes))
        texts.clear()

    def end(tag: str) -> None:
        nonlocal closed_at
        name, attributes = opened.pop()
        closed_at = parser.CurrentByteIndex
        found.append((False, (name, opened[-1][0], attributes, "".join(texts))))
        texts.clear()

    def refuse_doctype(*_: object) -> None:
        raise ValueError("it has a DOCTYPE")

    def declare(_version: str, encoding: str | None, _standalone: int) -> None:
        nonlocal is_utf8
        is_utf8 = (encoding or "utf-8").lower() == "utf-8"

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = texts.append, refuse_doctype
    parser.XmlDeclHandler = declare
    count_silent = count_parsed = 0
    for chunk in _chunks(part, usual.closing_tag if usual else None):
        if usual and is_utf8 and closed_at == count_parsed - len(usual.closing_tag):
            text = chunk.decode(errors="replace")
            if "\ufffd" not in text and usual.run.fullmatch(text):
                yield False, (USUAL, opened[-1][0], {}, text)
                continue
        parser.Parse(chunk)
        count_parsed += len(chunk)
        count_silent = 0 if found else count_silent + len(chunk)
        if count_silent > MOST_RECORD_BYTES:
            raise Refused("the workbook has a cell above the limit of 16 MiB for a record")
        if len(opened) > MOST_NESTING:
            raise ValueError(f"its XML is nested over {MOST_NESTING} deep")
        yield from found
        found.clear()
    parser.Parse(b"", True)
    yield from found


def _chunks(part: IO[bytes], ending: bytes | None) -> Iterator[bytes]:
    """Each has that ending, if it has it anywhere."""
    rest = b""
    while chunk := part.read(_CHUNK_BYTES):
        chunk = rest + chunk
        end = chunk.rfind(ending) + len(ending) if ending and ending in chunk else len(chunk)
        yield chunk[:end]
        rest = chunk[end:]
    if rest:
        yield rest


@lru_cache(maxsize=256)
def _local(tag: str) -> str:
    return tag.rpartition(":")[2]
