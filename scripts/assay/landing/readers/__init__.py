"""The registry of readers, and the choice of one for a file."""

import contextlib
import hashlib
from collections.abc import Iterator
from json import dumps

import pyarrow as pa

from assay.contracts.contract import Contract
from assay.core.spreadsheets import NOTE_COLUMN
from assay.landing.readers import avro, csv, json, parquet, totals, xlsx
from assay.landing.readers.footers import drop_footer
from assay.landing.readers.packing import Content
from assay.landing.readers.reader import OpenFile, Reader
from assay.landing.readers.reading import Reading, Refused

READERS: list[Reader] = [
    csv.READER,
    xlsx.READER,
    json.READER,
    parquet.READER,
    avro.READER,
]

# Raise this when a reader learns something, so that refused files are tried again.
_REVISION = 3
READ_SETTINGS = (
    *("encoding", "delimiter", "quote", "escape", "sheet", "records"),
    *("header", "header_rows", "footer_rows"),
)
"""The keys of a contract's `format` that apply when a file is read."""


def reader_id(contract: Contract) -> str:
    """Changes whenever a file that was refused might now be read."""
    fields = contract.model_dump(include={"fields"})
    said = dumps([[one.suffixes for one in READERS], stated_settings(contract), fields])
    return f"{_REVISION}-{hashlib.sha256(said.encode()).hexdigest()[:12]}"


def stated_settings(contract: Contract) -> dict[str, object]:
    stated = contract.format.model_dump(include=set(READ_SETTINGS))
    return {key: value for key, value in stated.items() if value is not True}


@contextlib.contextmanager
def read_file(
    content: Content, contract: Contract, total_lines: list[int] | None = None
) -> Iterator[Reading]:
    """Entering, or taking the batches, raises Refused if the file cannot be read. Unless
    `total_lines` are given, the batches may end in totals.FoundTotals, which has them."""

    def again() -> Iterator[pa.Table]:
        with read_file(content, contract, total_lines=[]) as second:
            yield from second.batches

    with contextlib.ExitStack() as stack:
        reader = _reader_for(content.suffix)
        if not content.size and not reader.is_text:
            reading = Reading(batches=iter(()), how={"format": "empty"})
        else:
            reading = reader.read(OpenFile(contract, content, stack))
        if content.compression:
            reading.how["compression"] = content.compression
        if stated := stated_settings(contract):
            reading.how["stated"] = stated
        if reading.header and NOTE_COLUMN not in reading.header:
            if contract.format.footer_rows is not None:
                drop_footer(reading, contract.format.footer_rows)
            if contract.format.footer_rows != 0:
                totals.mark_totals(reading, total_lines, again)
        yield reading


def is_read_in_bulk(content: Content) -> bool:
    """Raises Refused if it is not read at all."""
    return _reader_for(content.suffix).is_bulk


def _reader_for(suffix: str) -> Reader:
    for reader in READERS:
        if suffix in reader.suffixes:
            return reader
    *others, last = (reader.suffixes[0] for reader in READERS)
    raise Refused(
        f"Assay does not read {suffix + ' files' if suffix else 'files with no extension'}; send "
        f"{', '.join(others)} or {last}, or leave this one out with the contract's `files`"
    )
