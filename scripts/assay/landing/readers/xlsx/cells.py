"""A worksheet's rows, with each cell as the text that it stands for."""

import contextlib
import re
from collections.abc import Generator, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from openpyxl.utils.cell import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.utils.escape import unescape

from assay.landing.readers.reading import MOST_RECORD_BYTES, Refused, Row
from assay.landing.readers.xlsx import xml
from assay.landing.readers.xlsx.book import Book, Sheet, Style

_MOST_DIGITS = 15
"""What a spreadsheet keeps and shows. Those after are noise, as in 0.30000000000000004."""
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
    r'<c r="([A-Z]++)[0-9]++"(?: s="([0-9]++)")?(?: t="(\w++)")? ?>'
    r"(?:<f[^>]*+>(?:[^<]*+</f>)?)?(?:<v>|<is><t[^>]*+>)([^<]++)"
)
_AS_SHOWN = re.compile(r"-?[1-9][0-9]*(?:\.[0-9]*[1-9])?")

_Cell = tuple[str, str]
"""Its text, and its mark in `Row.typed`."""


def sheet_rows(book: Book, sheet: Sheet) -> Iterator[Row]:
    """Whatever size the sheet claims to have. Empty cells at the end of a row are left out."""
    number = column = size = 0
    cells: dict[int, _Cell] = {}
    value = formula = fault = None
    with book.open(sheet.part) as part:
        for is_opening, (name, parent, given, text) in xml.elements(part, _ROWS):
            if name == xml.USUAL:
                number = yield from _usual_rows(book, text, number)
            elif name == "v" or (name == "t" and parent != "rPh"):
                value = text if name == "v" else (value or "") + text
                size += len(text)
            elif name == "c":
                letters = given.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                if column in cells or column > _MOST_COLUMNS:
                    raise ValueError(_CELL_TWICE.format(number))
                if value:
                    cells[column] = _cell(book, given.get("s"), given.get("t"), value)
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
                yield _row(number, cells, fault)
            if size > 2 * MOST_RECORD_BYTES:
                raise Refused(_TOO_LONG.format(number))


def _usual_rows(book: Book, text: str, number: int) -> Generator[Row, None, int]:
    """As `sheet_rows`, in a fifth of the time. Returns the number of the last."""
    for row in text.split('<row r="')[1:]:
        number, size = _after(number, int(row[: row.index('"')])), 0
        cells: dict[int, _Cell] = {}
        for letters, style, kind, value in _FILLED_CELL.findall(row):
            column = column_index_from_string(letters)
            if column in cells or column > _MOST_COLUMNS:
                raise ValueError(_CELL_TWICE.format(number))
            cell = cells[column] = _cell(book, style, kind, xml.unescape(value))
            if (size := size + len(cell[0])) > 2 * MOST_RECORD_BYTES:
                raise Refused(_TOO_LONG.format(number))
        if cells:
            yield _row(number, cells, None)
    return number


def _after(last: int, number: int) -> int:
    if number <= last:
        raise ValueError(f"row {number} comes after row {last}")
    return number


def _row(number: int, cells: dict[int, _Cell], fault: str | None) -> Row:
    texts, marks = zip(*[cells.get(at, ("", "0")) for at in range(1, max(cells) + 1)], strict=True)
    return Row(number, list(texts), fault, typed="".join(marks))


def _unsaved(column: int, row: int) -> str:
    return (
        f"cell {get_column_letter(column)}{row} is a formula with no saved result; "
        "open the workbook in a spreadsheet program and save it"
    )


def _cell(book: Book, style: str | None, kind: str | None, value: str) -> _Cell:
    match kind or "n":
        case "n":
            index = int(style) if style else 0
            return _number(value, book.styles[index] if index < len(book.styles) else Style(), book)
        case "e":
            return value, "e"
        case "b":
            return "TRUE" if value in {"1", "true"} else "FALSE", "0"
        case "d":
            return _moment(from_ISO8601(value))
        case "s":
            value = book.strings[int(value)]
    return unescape(value).encode(errors="replace").decode() if "_x" in value else value, "0"


def _number(text: str, style: Style, book: Book) -> _Cell:
    if not style.is_date and len(text) <= _MOST_DIGITS and _AS_SHOWN.fullmatch(text):
        return text.zfill(style.padded_to), "1"
    value = int(text) if text.lstrip("-").isdigit() else float(text)
    if style.is_date:
        with contextlib.suppress(OverflowError, ValueError):
            return _moment(from_excel(value, book.epoch, timedelta=style.is_duration))
        return "#VALUE!", "e"
    if isinstance(value, int):
        return str(value).zfill(style.padded_to), "1"
    if abs(value) < 10**_MOST_DIGITS:
        return f"{Decimal(f'{value:.{_MOST_DIGITS}g}'):f}".zfill(style.padded_to), "1"
    # It may be a long code whose last digits are lost, so it is no integer.
    return f"{value:.{_MOST_DIGITS}G}", "0"


def _moment(value: object) -> _Cell:
    match value:
        case datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00"), "1"
        case date() | time():
            return value.isoformat(), "1"
        case timedelta() if value >= timedelta():
            hours, rest = divmod(value, timedelta(hours=1))
            return f"{hours:02d}{str(rest)[1:]}", "1"
    return str(value), "0"
