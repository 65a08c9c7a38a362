"""A worksheet's rows, with each cell as the text that it stands for."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from operator import call
from typing import NamedTuple

from openpyxl.utils.cell import column_index_from_string, get_column_letter

from assay.landing.readers.reading import MOST_RECORD_BYTES, Refused, Row
from assay.landing.readers.xlsx import xml
from assay.landing.readers.xlsx.book import Book, Sheet
from assay.landing.readers.xlsx.values import EMPTY, Cell, cell_reader

_MOST_CHARACTERS = 2 * MOST_RECORD_BYTES
_MOST_COLUMNS = 16384
_CELL_TWICE = "row {} has a cell twice, or too many"
_TOO_LONG = "row {} is above the limit of 16 MiB for a record"

_ATTRIBUTES = r"""(?: [A-Za-z][A-Za-z0-9:]*+="[^"<>&\x00-\x1f]*+")*+"""
_VALUE = rf"""<v>{xml.TEXT}</v>|<is><t(?: xml:space="preserve")?>{xml.TEXT}</t></is>"""
_FORMULA = rf"<f{_ATTRIBUTES} ?(?:/>|>{xml.TEXT}</f>)(?=<v>[^<])"
_CELL = r"""<c r="[A-Z]{1,3}[0-9]++"(?: s="[0-9]++")?(?: t="[A-Za-z]++")? ?"""
_ROWS = xml.Usual(
    b"</row>",
    re.compile(
        rf"""(?:[ \r\n]*+<row r="[0-9]++"{_ATTRIBUTES} ?"""
        rf"(?:/>|>(?:{_CELL}(?:/>|>(?:{_FORMULA})?(?:{_VALUE})?</c>))*+</row>))++"
    ),
)
_FILLED_CELL = re.compile(
    r'<c r="([A-Z]++)[0-9]++"([^/>]*+)>(?:<f[^>]*+>(?:[^<]*+</f>)?)?(?:<v>|<is><t[^>]*+>)([^<]++)'
)


class _Layout(NamedTuple):
    """Most rows have the filled columns, styles and types of an earlier one."""

    readers: list[Callable[[str], Cell]]
    columns: list[int] | None
    """None if they are the first ones, in order."""


def sheet_rows(book: Book, sheet: Sheet) -> Iterator[Row]:
    """Whatever size the sheet claims to have. Empty cells at the end of a row are left out."""
    number = column = size = 0
    cells: dict[int, Cell] = {}
    value = formula = fault = None
    layout_of = lru_cache(256)(partial(_layout, book))
    with book.open(sheet.part) as part:
        for is_opening, (name, parent, given, text) in xml.elements(part, _ROWS):
            if name == xml.USUAL:
                number = yield from _usual_rows(text, number, layout_of, book.longest_text)
            elif name == "v" or (name == "t" and parent != "rPh"):
                value = text if name == "v" else (value or "") + text
                size += len(text)
            elif name == "c":
                letters = given.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                if column in cells or column > _MOST_COLUMNS:
                    raise ValueError(_CELL_TWICE.format(number))
                if value:
                    cells[column] = cell_reader(book, given.get("s"), given.get("t"))(value)
                    size += len(cells[column][0])
                elif formula and (value is None or given.get("t") not in {"str", "inlineStr"}):
                    cells[column], fault = (formula, "0"), _unsaved(column, number)
                    size += len(formula)
                value = formula = None
            elif name == "f" and parent == "c":
                formula = f"={text}"
            elif is_opening:
                number = _after(number, int(float(given.get("r", number + 1))))
                cells, column, size, fault = {}, 0, 0, None
            elif name == "row" and cells:
                yield _row(number, _spread(cells), fault)
            if size > _MOST_CHARACTERS:
                raise Refused(_TOO_LONG.format(number))


def _usual_rows(
    text: str, number: int, layout_of: Callable[..., _Layout | None], longest_text: int
) -> Generator[Row, None, int]:
    """As `sheet_rows`, in a tenth of the time. Returns the number of the last."""
    for row in text.split('<row r="')[1:]:
        number = _after(number, int(row[: row.index('"')]))
        if not (found := _FILLED_CELL.findall(row)):
            continue
        letters, attributes, values = zip(*found, strict=True)
        if not (layout := layout_of(letters, attributes)):
            raise ValueError(_CELL_TWICE.format(number))
        if "&" in row:
            values = tuple(map(xml.unescape, values))
        if len(values) * longest_text > MOST_RECORD_BYTES:
            sizes = accumulate(len(cell[0]) for cell in map(call, layout.readers, values))
            if any(size > _MOST_CHARACTERS for size in sizes):
                raise Refused(_TOO_LONG.format(number))
        cells: list[Cell] = list(map(call, layout.readers, values))
        if layout.columns:
            cells = _spread(dict(zip(layout.columns, cells, strict=True)))
        yield _row(number, cells, None)
    return number


def _layout(book: Book, letters: Sequence[str], attributes: Sequence[str]) -> _Layout | None:
    columns = list(map(column_index_from_string, letters))
    if len(set(columns)) < len(columns) or max(columns) > _MOST_COLUMNS:
        return None
    readers = {}
    for text in set(attributes):
        given = dict(re.findall(r'(\w)="(\w+)"', text))
        readers[text] = cell_reader(book, given.get("s"), given.get("t"))
    is_dense = columns == list(range(1, len(columns) + 1))
    return _Layout([readers[text] for text in attributes], None if is_dense else columns)


def _after(last: int, number: int) -> int:
    if number <= last:
        raise ValueError(f"row {number} comes after row {last}")
    return number


def _spread(by_column: dict[int, Cell]) -> list[Cell]:
    return [by_column.get(column, EMPTY) for column in range(1, max(by_column) + 1)]


def _row(number: int, cells: list[Cell], fault: str | None) -> Row:
    texts, marks = zip(*cells, strict=True)
    return Row(number, list(texts), fault, typed="".join(marks))


def _unsaved(column: int, row: int) -> str:
    return (
        f"cell {get_column_letter(column)}{row} is a formula with no saved result; "
        "open the workbook in a spreadsheet program and save it"
    )
