"""What every reader gives: a file's records in batches, with nothing judged or converted."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

MOST_RECORD_BYTES = 16 * 2**20
MOST_NESTING = 64


class Refused(Exception):
    """The file cannot be read at all. The message is the cause and the fix."""


class TooLong(Refused):
    """A record is past the limit."""


def breaks(rule: str, message: str) -> str:
    """A `_fault` that staging reports under another rule than `malformed`."""
    return f"{rule}: {message}"


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table, where it is read in Python."""

    line: int
    cells: list[str]
    fault: str | None = None
    text: bytes = b""
    end: int = 0
    """Its bytes in a text file, and where the next row starts."""
    typed: str = ""
    """In a workbook, a 1 for each cell that is a number, a date or a time; an e for an error."""
    merged: "Row | None" = None
    """In a workbook, the row with its merged cells filled in, if it has any."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]

    @property
    def is_blank(self) -> bool:
        return self.fault is None and not any(map(str.strip, self.cells))


@dataclass
class Contents:
    """What the sound JSON records read so far have in them."""

    members: dict[str, None] = field(default_factory=dict)
    """The keys at their top level."""
    has_long_numbers: bool = False

    def add(self, other: "Contents") -> None:
        self.members |= other.members
        self.has_long_numbers |= other.has_long_numbers


@dataclass
class Reading:
    """Each batch has `_line`, `_raw`, `_fault`, from a workbook `_typed`, and then one text column
    for each header cell.

    A JSON record is its `_raw`. A row is its cells, and has `_raw` only when it has a `_fault`.
    """

    batches: Iterator[pa.Table]
    how: dict[str, object]
    header: list[str] | None = None
    """None for JSON."""
    contents: Contents = field(default_factory=Contents)
    above: list[Row] = field(default_factory=list)
    """The rows before the header, and then the header's own."""
    needs_original: bool = False
    """Whether reading took a guess, or the records are not all that the file holds."""


def batch(lines: object, raws: object, faults: object, cells: list[pa.Array]) -> pa.Table:
    """`raws` or `faults` may be None when no record has one."""
    numbers = pa.array(lines, pa.int64())
    texts = [
        pa.nulls(len(numbers), pa.string()) if values is None else pa.array(values, pa.string())
        for values in (raws, faults)
    ]
    names = ["_line", "_raw", "_fault", *(f"c{position + 1}" for position in range(len(cells)))]
    return pa.table([numbers, *texts, *cells], names=names)


def rows_batch(rows: list[Row], faults: list[str | None], width: int, offset: int = 0) -> pa.Table:
    """`offset` is added to their lines. A faulty row of a workbook is kept as a JSON array."""
    pairs = list(zip(rows, faults, strict=True))
    cells: list[str | None] = []
    for row, fault in pairs:
        cells += [None] * width if fault else row.cells[:width] + [""] * (width - len(row.cells))
    raws = [
        fault and (shown(row.text) or json.dumps(row.cells, ensure_ascii=False))
        for row, fault in pairs
    ]
    columns = [pa.array(cells[position::width], pa.string()) for position in range(width)]
    return batch([offset + row.line for row in rows], raws, faults, columns)


def cell_names(table: pa.Table) -> list[str]:
    return [name for name in table.column_names if not name.startswith("_")]


def rows_in(table: pa.Table) -> list[Row]:
    """A few records of a batch, for reading in Python."""
    columns = [table[name].to_pylist() for name in ["_line", "_raw", "_fault", *cell_names(table)]]
    return [
        Row(line, [], fault, raw.encode()) if fault else Row(line, cells)
        for line, raw, fault, *cells in zip(*columns, strict=True)
    ]


def with_faults(table: pa.Table, faults: Mapping[int, tuple[str, str]]) -> pa.Table:
    """The records on these lines lose their cells, and get a fault and their text."""
    lines = pa.array(faults, pa.int64())
    places = pc.index_in(table["_line"], lines)
    if places.null_count == len(places):
        return table
    changes = {name: pa.scalar(None, pa.string()) for name in cell_names(table)}
    for at, name in enumerate(["_fault", "_raw"]):
        changes[name] = pa.array([pair[at] for pair in faults.values()], pa.string()).take(places)
    columns = [
        pc.if_else(places.is_valid(), changes[name], table[name])
        if name in changes
        else table[name]
        for name in table.column_names
    ]
    return pa.table(columns, names=table.column_names)


def shown(text: bytes) -> str:
    """Text that may have bad bytes, with each as \\xNN."""
    return text.decode("utf-8", "backslashreplace")
