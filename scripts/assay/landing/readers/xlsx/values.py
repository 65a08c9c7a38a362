"""The text that a cell's stored value stands for."""

import contextlib
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.utils.escape import unescape

from assay.landing.readers.xlsx.book import Book, Style

_MOST_DIGITS = 15
"""What a spreadsheet keeps and shows. Those after are noise, as in 0.30000000000000004."""
_AS_SHOWN = re.compile(r"-?[1-9][0-9]*(?:\.[0-9]*[1-9])?")

Cell = tuple[str, str]
"""Its text, and its mark in `Row.typed`."""
EMPTY: Cell = ("", "0")


def cell_reader(book: Book, style: str | None, kind: str | None) -> Callable[[str], Cell]:
    """For the cells that have these attributes."""
    match kind or "n":
        case "n":
            index = int(style) if style else 0
            shown = book.styles[index] if index < len(book.styles) else Style()
            if shown.is_date:
                return partial(_serial, book.epoch, shown.is_duration)
            return partial(_number, shown.padded_to)
        case "e":
            return lambda value: (value, "e")
        case "b":
            return lambda value: ("TRUE" if value in {"1", "true"} else "FALSE", "0")
        case "d":
            return lambda value: _moment(from_ISO8601(value))
        case "s":
            return lambda value: _text(book.strings[int(value)])
    return _text


def _text(value: str) -> Cell:
    return unescape(value).encode(errors="replace").decode() if "_x" in value else value, "0"


def _stored_number(text: str) -> int | float:
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _number(padded_to: int, text: str) -> Cell:
    if len(text) <= _MOST_DIGITS and _AS_SHOWN.fullmatch(text):
        return text.zfill(padded_to), "1"
    value = _stored_number(text)
    if isinstance(value, int):
        return str(value).zfill(padded_to), "1"
    if abs(value) < 10**_MOST_DIGITS:
        return f"{Decimal(f'{value:.{_MOST_DIGITS}g}'):f}".zfill(padded_to), "1"
    # It may be a long code whose last digits are lost, so it is no integer.
    return f"{value:.{_MOST_DIGITS}G}", "0"


def _serial(epoch: datetime, is_duration: bool, text: str) -> Cell:
    days = _stored_number(text)
    with contextlib.suppress(OverflowError, ValueError):
        return _moment(from_excel(days, epoch, timedelta=is_duration))
    return "#VALUE!", "e"


def _moment(value: object) -> Cell:
    match value:
        case datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00"), "1"
        case date() | time():
            return value.isoformat(), "1"
        case timedelta() if value >= timedelta():
            hours, rest = divmod(value, timedelta(hours=1))
            return f"{hours:02d}{str(rest)[1:]}", "1"
    return str(value), "0"
