"""The parts of a workbook, found as its own relationships name them."""

import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from typing import IO, NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from assay.landing.readers.reading import MOST_RECORD_BYTES, Refused
from assay.landing.readers.xlsx.xml import TEXT, USUAL, Usual, elements, unescape

MOST_LISTED = 2**20
"""Of styles, of sheets, and of merged ranges."""
# Their patterns depend on the reader's language: Chinese, Japanese, Korean and Thai.
_LOCAL_DATE_FORMATS = {*range(27, 37), *range(50, 59), *range(71, 82)}
_OFFSET_BYTES = 8
_STRING = '<si><t(?: xml:space="preserve")?>{}</t></si>'
_STRINGS = Usual(b"</si>", re.compile(f"(?:[ \r\n]*+{_STRING.format(TEXT)})++"))


class Sheet(NamedTuple):
    title: str
    is_visible: bool
    part: str


class Style(NamedTuple):
    is_date: bool = False
    is_duration: bool = False
    padded_to: int = 0
    """The digits of a code's format, such as 00000 or (000) 000-0000."""


class SharedStrings:
    """They may be most of a workbook, so they are kept on disk."""

    def __init__(self, stack: ExitStack) -> None:
        self._texts, self._ends = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))  # noqa: SIM115
        self._ends.write(bytes(_OFFSET_BYTES))
        self._recent: dict[int, str] = {}
        self.longest = 0
        """No text has more characters."""

    def load(self, part: IO[bytes]) -> None:
        end = start = 0
        for _, (name, parent, _, text) in elements(part, _STRINGS):
            if name == USUAL:
                found = re.findall(_STRING.format("([^<]*)"), text)
                self.longest = max(self.longest, *map(len, found))
                for one in found:
                    start = end = end + self._texts.write(unescape(one).encode())
                    self._ends.write(end.to_bytes(_OFFSET_BYTES))
            elif name == "t" and parent != "rPh":
                end += self._texts.write(text.encode())
                if end - start > MOST_RECORD_BYTES:
                    raise Refused("the workbook has a cell above the limit of 16 MiB for a record")
            elif name == "si":
                self._ends.write(end.to_bytes(_OFFSET_BYTES))
                self.longest, start = max(self.longest, end - start), end

    def __getitem__(self, index: int) -> str:
        if (known := self._recent.get(index)) is not None:
            return known
        self._ends.seek(index * _OFFSET_BYTES)
        pair = self._ends.read(2 * _OFFSET_BYTES)
        if len(pair) < 2 * _OFFSET_BYTES:
            raise LookupError("a cell's text is missing")
        start, end = int.from_bytes(pair[:_OFFSET_BYTES]), int.from_bytes(pair[_OFFSET_BYTES:])
        self._texts.seek(start)
        text = self._texts.read(end - start).decode()
        if len(text) < 200 and len(self._recent) < 2**16:
            self._recent[index] = text
        return text


class Book:
    def __init__(self, archive: ZipFile, stack: ExitStack) -> None:
        self._archive = archive
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        main = dict(self._related("").values()).get("officeDocument", "xl/workbook.xml")
        if main.lower() not in self._members or not main.endswith(".xml"):
            raise Refused("the file is not a workbook that Assay reads; save it as .xlsx")
        related = self._related(main)
        self.epoch = CALENDAR_WINDOWS_1900
        self.sheets: list[Sheet] = []
        for name, _, given in self._listed(main, "workbookPr", "sheet"):
            if given.get("date1904") in {"1", "true"}:
                self.epoch = CALENDAR_MAC_1904
            ids = [value for key, value in given.items() if key.endswith(":id")]
            kind, part = related[ids[0]] if name == "sheet" and ids else ("", "")
            if kind == "worksheet":
                self.sheets.append(
                    Sheet(given["name"], given.get("state", "visible") == "visible", part)
                )
        parts = {"styles": "xl/styles.xml", "sharedStrings": "xl/sharedStrings.xml"}
        parts |= dict(related.values())
        self.styles = self._styles(parts["styles"])
        self.strings = SharedStrings(stack)
        if parts["sharedStrings"].lower() in self._members:
            with self.open(parts["sharedStrings"]) as strings:
                self.strings.load(strings)
        self.longest_text = max([self.strings.longest, *(one.padded_to for one in self.styles)])
        """That a short stored value can stand for."""

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._members[part.lower()])

    def _listed(self, part: str, *names: str) -> Iterator[tuple[str, str, dict[str, str]]]:
        """The name, parent and attributes of some elements of a part that need not exist."""
        if part.lower() not in self._members:
            return
        size = 0
        with self.open(part) as xml:
            for _, (name, parent, attributes, _) in elements(xml):
                if name in names:
                    size += 64 + sum(map(len, attributes.values()))
                    if size > 128 * MOST_LISTED:
                        raise Refused("the workbook has too many styles or sheets; send it as CSV")
                    yield name, parent, attributes

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the path of each part that this one refers to, by id."""
        folder, name = posixpath.split(part)
        return {
            given["Id"]: (
                given["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(given["Target"])))[1:],
            )
            for *_, given in self._listed(
                posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"
            )
        }

    def _styles(self, part: str) -> list[Style]:
        codes, used = dict(BUILTIN_FORMATS), []
        for name, parent, given in self._listed(part, "numFmt", "xf"):
            if parent == "numFmts":
                codes[int(given["numFmtId"])] = given.get("formatCode", "")
            elif name == "xf" and parent == "cellXfs":
                used.append(int(given.get("numFmtId", 0)))
        return [_style(codes.get(id_, "y" if id_ in _LOCAL_DATE_FORMATS else "")) for id_ in used]


@lru_cache(maxsize=1024)
def _style(code: str) -> Style:
    digits = re.sub(r'"[^"]*"|\\.|[-() ]', "", code.split(";")[0])
    padded_to = len(digits) if re.fullmatch("00+", digits) else 0
    return Style(is_date_format(code), is_timedelta_format(code), padded_to)
