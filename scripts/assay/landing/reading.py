"""What every reader gives: a file's records in batches, with nothing judged or converted."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

MOST_RECORD_BYTES = 16 * 2**20
MOST_FIELDS = 2000
MOST_NESTING = 64


class Refused(Exception):
    """The file cannot be read at all. The message is the cause and the fix."""


@dataclass
class Reading:
    """Each batch has `_line`, `_raw`, `_fault`, and then one text column for each header cell.

    A JSON record is its `_raw`. A row is its cells, and has `_raw` only when it has a `_fault`.
    """

    batches: Iterator[pa.Table]
    how: dict[str, object]
    header: list[str] | None = None
    """None for JSON."""
    members: dict[str, None] = field(default_factory=dict)
    """The top-level keys of the JSON records read so far."""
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
