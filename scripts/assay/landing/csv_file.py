"""Reads delimited text. Arrow parses each clean block; only one with a fault is read in Python."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from assay.contracts.feed import Feed
from assay.landing import text
from assay.landing.csv_header import Layout, read_layout
from assay.landing.csv_records import Record
from assay.landing.reading import MOST_RECORD_BYTES, Reading, Refused, batch
from assay.landing.text import Lines, count_line_ends, end_of_last_line, shown


def read_csv(lines: Lines, feed: Feed, usual_delimiter: str) -> Reading:
    layout = read_layout(lines, feed, usual_delimiter)
    is_stranger = layout.header_line and feed.fields and not layout.count_known
    if is_stranger and (len(feed.fields) > 1 or not lines.peek(1024).strip()):
        raise Refused(
            f"line {layout.header_line} names none of the contract's fields; give the producer's "
            "names in `from`, or if there is no header set `format: {header: false}`"
        )
    how = {"delimiter": layout.dialect.delimiter, "header_line": layout.header_line}
    return Reading(
        batches=_batches(lines, layout),
        how={"format": "csv"} | lines.how | how,
        header=layout.names,
        needs_original=layout.is_guess or lines.encoding != "utf-8",
    )


def _batches(lines: Lines, layout: Layout) -> Iterator[pa.Table]:
    while block := lines.peek(text.BLOCK_BYTES):
        clean = _clean_part(block, layout)
        table = _parse_clean(clean, lines.number, layout) if clean else None
        if table is None:
            table, size = _parse_by_record(lines, block, layout)
        else:
            size = len(clean)
        lines.advance(size)
        yield table


def _clean_part(block: bytes, layout: Layout) -> bytes:
    """The block, or all but its last record if that runs on, when its quoting leaves no doubt."""
    if not layout.names or block.startswith(b"\xef\xbb\xbf"):
        return b""
    if len(layout.names) > 1 and layout.header_text and layout.header_text in block:
        return b""
    if b'"' not in block or _is_clean(block, layout):
        return block
    end, count_quotes = len(block), block.count(b'"')
    for _ in range(100):
        if count_quotes % 2 == 0:
            break
        earlier = end_of_last_line(block, block.rfind(b'"', 0, end))
        end, count_quotes = earlier, count_quotes - block.count(b'"', earlier, end)
    return block[:end] if end < len(block) and _is_clean(block[:end], layout) else b""


def _is_clean(block: bytes, layout: Layout) -> bool:
    whole = pa.array([block], pa.binary())
    return bool(pc.match_substring_regex(whole, layout.dialect.clean_block)[0].as_py())


def _parse_clean(block: bytes, first_line: int, layout: Layout) -> pa.Table | None:
    names = [str(position) for position in range(len(layout.names))]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=layout.dialect.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    cells = [column.combine_chunks() for column in table.columns]
    heights = np.ones(len(table), np.int64)
    if count_line_ends(block) + (block[-1:] not in b"\r\n") != len(table):
        for column in cells:
            heights += pc.count_substring_regex(column, r"\r\n|\n|\r").to_numpy()
    records = batch(first_line + np.cumsum(heights) - heights, None, None, cells)
    is_filled = pa.scalar(False)
    for column in cells:
        is_filled = pc.or_(is_filled, pc.not_equal(pc.utf8_trim_whitespace(column), ""))
        if pc.all(is_filled).as_py():
            return records
    return records.filter(is_filled)


def _parse_by_record(lines: Lines, block: bytes, layout: Layout) -> tuple[pa.Table, int]:
    records = list(layout.dialect.records(block, lines.is_rest(block)))
    if not records:
        records = [next(layout.dialect.records(lines.peek(MOST_RECORD_BYTES), is_final=True))]
    size = records[-1].end
    records = [record for record in records if not record.is_blank]
    faults = [_fault(record, layout) for record in records]
    width = len(layout.names)
    rows = [
        [None] * width if fault else record.cells + [""] * (width - len(record.cells))
        for record, fault in zip(records, faults, strict=True)
    ]
    table = batch(
        [lines.number + record.line for record in records],
        [fault and shown(record.text) for record, fault in zip(records, faults, strict=True)],
        faults,
        [pa.array([row[position] for row in rows], pa.string()) for position in range(width)],
    )
    return table, size


def _fault(record: Record, layout: Layout) -> str | None:
    if record.fault:
        return record.fault
    if not layout.least_cells <= len(record.cells) <= len(layout.names):
        other = "the header has" if layout.header_line else "the other rows have"
        return f"the row has {len(record.cells)} cells, and {other} {len(layout.names)}"
    if len(layout.names) > 1 and record.text.removeprefix(b"\xef\xbb\xbf") == layout.header_text:
        return "the row repeats the header"
    return None
