"""Finds the header among a table's first rows, helped by the names in its contract."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from assay.bronze import headers
from assay.contracts.feed import Feed
from assay.landing.reading import MOST_FIELDS, Refused, Row

MOST_TITLE_ROWS = 30
_MOST_FULL_TITLES = 5


class Header(NamedTuple):
    row: Row
    count_known: int
    has_title: bool

    @property
    def rank(self) -> tuple[int, int]:
        return self.count_known, len(self.row.cells)


def find_header(rows: Iterable[Row], feed: Feed) -> Header | None:
    """The row that names most fields. Rows above it are titles if they are less full than it,
    or if they are few and name no field while it names nothing else."""
    first_rows = islice((row for row in rows if not row.is_blank), MOST_TITLE_ROWS)
    if not feed.fields:
        return _by_shape(list(first_rows))
    wanted = {headers.fold(field.name) for field in feed.fields.values()}
    best: Header | None = None
    fullest = 0
    for position, row in enumerate(first_rows):
        filled = row.filled
        count_known = len(wanted & set(map(headers.fold, filled)))
        is_first_known = best is not None and not best.count_known and position <= _MOST_FULL_TITLES
        is_certain = is_first_known and count_known == len(filled)
        if best is None or (
            count_known > best.count_known and (len(filled) > fullest or is_certain)
        ):
            best = Header(row, count_known, position > 0)
        if 2 * best.count_known > len(wanted) or 0 < count_known == len(filled):
            break
        fullest = max(fullest, len(filled))
    return best


def _by_shape(rows: list[Row]) -> Header | None:
    """With no names to go by, the first row that is about as full as the table is wide. Of two such
    rows of words, the first is a title if it has a colon."""
    if not rows:
        return None
    widths = Counter(len(row.cells) for row in rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    width = max(len(row.filled) for row in rows if len(row.cells) == usual)
    full = (row for row in rows if 3 * len(row.filled) >= 2 * width and row.filled)
    row = next((row for row in full if not row.filled[0].rstrip().endswith(":")), rows[0])
    return Header(row, 0, row is not rows[0])


def looks_like_data(names: list[str]) -> bool:
    """Whether a row that was taken for a header has numbers or dates. Years may head columns."""
    numbers = [name for name in names if re.fullmatch(r"[-+]?[0-9][-0-9.,/: TZ+]*", name)]
    years = [name for name in numbers if re.fullmatch(r"(19|20)\d\d([-/]\d\d)?", name)]
    return bool(numbers) and (len(years) < len(numbers) or len(years) == 1)


def header_names(header: Header, feed: Feed, line: int) -> list[str]:
    names = [
        cell.strip().replace("\0", "") or f"column_{position + 1}"
        for position, cell in enumerate(header.row.cells)
    ]
    require_within_limit(len(names))
    by_name: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        by_name.setdefault(name, []).append(position)
    rivals = headers.candidates(names, feed.fields)
    columns = [rivals[slot] for slot, field in feed.fields.items() if field.is_column]
    for positions in [*by_name.values(), *columns]:
        if len(positions) > 1 and (feed.fields or not looks_like_data(names)):
            cells = " and ".join(f'"{names[at]}" (column {at + 1})' for at in positions)
            raise Refused(f"the header on line {line} names one field twice: {cells}; rename one")
    return names


def position_names(width: int) -> list[str]:
    require_within_limit(width)
    return [f"column_{position + 1}" for position in range(width)]


def require_within_limit(width: int) -> None:
    if width > MOST_FIELDS:
        raise Refused(f"the file has {width:,} columns, and the limit is {MOST_FIELDS:,}")


def names_no_field(line: int) -> Refused:
    return Refused(
        f"line {line} names none of the contract's fields; give the producer's "
        "names in `from`, or if there is no header set `format: {header: false}`"
    )
