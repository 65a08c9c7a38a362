"""Splits delimited text one record at a time. For headers, and for blocks that are not clean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from assay.landing.text import NOT_TEXT, count_line_ends, is_utf8

_LINE = re.compile(rb"([^\r\n]*)(?:\r\n|\n|\r|\Z)")


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    """Counted from 0 at the start of the window."""
    end: int
    text: bytes
    cells: list[str]
    fault: str | None = None

    @property
    def is_blank(self) -> bool:
        return self.fault is None and not any(cell.strip() for cell in self.cells)


class Dialect:
    """RFC 4180, and also spaces around a quoted cell and quotes inside an unquoted one."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        mark = rb"\x%02x" % ord(delimiter)
        pad = b"" if delimiter == " " else b" *"
        opened = pad + rb'"((?:[^"]++|"")*+)'
        cell = rb'(?:%s"%s|(?!%s")([^%s\r\n]*+))' % (opened, pad, pad, mark)
        self._cell = re.compile(cell + mark)
        self._record = re.compile(rb"((?:%s%s)*+%s)(?:\r\n|\n|\r|\Z)" % (cell, mark, cell))
        self._unfinished = re.compile(rb"(?:%s%s)*+%s\Z" % (cell, mark, opened))
        plain = rb'(?:"(?:[^"]|"")*"|%s(?:[^ "%s\r\n][^%s\r\n]*)?)' % (pad, mark, mark)
        self.clean_block = (rb"\A(?:%s[%s\r\n])*%s\z" % (plain, mark, plain)).decode()
        """For RE2: text that every CSV parser reads alike."""

    def records(self, window: bytes, is_final: bool) -> Iterator[Record]:
        """Unless `is_final`, stops before a quote that may be closed beyond the window."""
        position = line = 0
        while position < len(window):
            found = _LINE.match(window, position)
            assert found
            fault = None
            if b'"' in found[1]:
                if whole := self._record.match(window, position):
                    found = whole
                elif not is_final and self._unfinished.match(window, position):
                    return
                else:
                    fault = "a quote is not closed, or has text after it"
            text = found[1]
            fault = fault or (None if is_utf8(text) else NOT_TEXT)
            yield Record(line, found.end(), text, [] if fault else self._split(text), fault)
            line += 1 + count_line_ends(text)
            position = found.end()

    def _split(self, text: bytes) -> list[str]:
        if b'"' not in text:
            return text.decode().split(self.delimiter)
        cells = self._cell.findall(text + self.delimiter.encode())
        return [(bare or quoted.replace(b'""', b'"')).decode() for quoted, bare in cells]


dialect = cache(Dialect)
