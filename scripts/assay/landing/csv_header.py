"""Finds a delimited file's delimiter and header, helped by the names in its contract."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from assay.bronze import headers
from assay.contracts.feed import Feed
from assay.landing.csv_records import Dialect, Record, dialect
from assay.landing.reading import MOST_FIELDS, Refused
from assay.landing.text import NOT_TEXT, Lines

_DELIMITERS = ",;\t|"
_SAMPLE_BYTES = 2**18
_MOST_TITLE_ROWS = 30
_MOST_FULL_TITLES = 5
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -!#-~])"?[,;\t]*(?:\r\n|\n|\r)', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    names: list[str]
    least_cells: int
    """A row may leave out the unnamed columns at the end of the header."""
    header_text: bytes | None = None
    header_line: int | None = None
    count_known: int = 0
    is_guess: bool = False


def read_layout(lines: Lines, feed: Feed, usual_delimiter: str) -> Layout:
    """Work out the layout, and advance `lines` to the first record."""
    stated = feed.delimiter
    if separator := _SEPARATOR_LINE.match(lines.peek(_SAMPLE_BYTES)):
        stated = stated or separator[1].decode()
        lines.advance(separator.end())
    while (sample := lines.peek(_SAMPLE_BYTES)) and not sample.strip():
        lines.advance(len(sample))
    present = [mark for mark in _DELIMITERS if mark.encode() in sample]
    dialects = [dialect(mark) for mark in dict.fromkeys(stated or [usual_delimiter, *present])]
    if not feed.header:
        return _by_position(sample, dialects)

    found = [header for option in dialects if (header := _header(sample, option, feed))]
    if not found:
        return Layout(dialects[0], [], 0)
    count_known, record, chosen, has_title = max(found, key=lambda h: (h[0], len(h[1].cells)))
    line = lines.number + record.line
    if record.fault:
        fix = "; name the encoding in `format.encoding`" if record.fault == NOT_TEXT else ""
        raise Refused(f"the header on line {line} cannot be read: {record.fault}{fix}")
    written = [cell.strip().replace("\0", "") for cell in record.cells]
    names = [cell or f"column_{position + 1}" for position, cell in enumerate(written)]
    _require_usable(names, feed, line)
    lines.advance(record.end)
    least_cells = max((position + 1 for position, cell in enumerate(written) if cell), default=1)
    is_guess = has_title or count_known < min(2, len(feed.fields))
    return Layout(chosen, names, least_cells, record.text, line, count_known, is_guess)


def _header(sample: bytes, option: Dialect, feed: Feed) -> tuple[int, Record, Dialect, bool] | None:
    """The row that names most fields. Rows above it are titles if they are less full than it,
    or if they are few and name no field while it names nothing else."""
    wanted = {headers.fold(field.name) for field in feed.fields.values()}
    rows = (record for record in option.records(sample, is_final=True) if not record.is_blank)
    best = None
    fullest = 0
    for position, record in enumerate(islice(rows, _MOST_TITLE_ROWS)):
        filled = [cell for cell in record.cells if cell.strip()]
        count_known = len(wanted & set(map(headers.fold, filled)))
        is_certain = (
            best and not best[0] and count_known == len(filled) and position <= _MOST_FULL_TITLES
        )
        if best is None or (count_known > best[0] and (len(filled) > fullest or is_certain)):
            best = (count_known, record, option, position > 0)
        if 2 * best[0] > len(wanted) or 0 < count_known == len(filled):
            break
        fullest = max(fullest, len(filled))
    return best


def _by_position(sample: bytes, dialects: list[Dialect]) -> Layout:
    """With no header, the delimiter and width on which most of the first rows agree."""
    shapes = Counter(
        (option, len(record.cells))
        for option in dialects
        for record in islice(option.records(sample, is_final=True), 200)
        if record.cells and not record.is_blank
    )
    chosen, width = max(
        shapes, key=lambda shape: (shape[1] > 1, shapes[shape], shape[1]), default=(dialects[0], 1)
    )
    _require_within_limit(width)
    names = [f"column_{position + 1}" for position in range(width)]
    return Layout(chosen, names, width, is_guess=len(dialects) > 1)


def _require_within_limit(width: int) -> None:
    if width > MOST_FIELDS:
        raise Refused(f"the file has {width:,} columns, and the limit is {MOST_FIELDS:,}")


def _require_usable(names: list[str], feed: Feed, line: int) -> None:
    _require_within_limit(len(names))
    by_name: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        by_name.setdefault(name, []).append(position)
    rivals = headers.candidates(names, feed.fields)
    columns = [rivals[slot] for slot, field in feed.fields.items() if field.is_column]
    for positions in [*by_name.values(), *columns]:
        if len(positions) > 1:
            cells = " and ".join(f'"{names[at]}" (column {at + 1})' for at in positions)
            raise Refused(f"the header on line {line} names one field twice: {cells}; rename one")
