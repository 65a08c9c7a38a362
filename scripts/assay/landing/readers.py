"""Chooses the reader for a file."""

import hashlib
from pathlib import PurePosixPath
from typing import BinaryIO

from assay.contracts.feed import Feed
from assay.landing.csv_file import read_csv
from assay.landing.json_file import read_json_lines
from assay.landing.parquet_file import read_parquet
from assay.landing.reading import Reading, Refused
from assay.landing.text import Lines

# Raise this when a reader learns something, so that refused files are tried again.
_REVISION = 1
_DELIMITED = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|", ".txt": ","}


def reader_id(feed: Feed) -> str:
    """Changes whenever a file that was refused might now be read."""
    settings = feed.model_dump_json(include={"encoding", "delimiter", "header", "fields"})
    return f"{_REVISION}-{hashlib.sha256(settings.encode()).hexdigest()[:12]}"


def read_file(file: BinaryIO, name: str, feed: Feed) -> Reading:
    """Start to read `file`. This, or taking the batches, raises Refused if it cannot be read."""
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    if suffix in _DELIMITED:
        return read_csv(Lines(file, feed.encoding), feed, _DELIMITED[suffix])
    if suffix in {".jsonl", ".ndjson", ".json"}:
        return read_json_lines(Lines(file, feed.encoding), may_be_one_document=suffix == ".json")
    if suffix in {".parquet", ".pq"}:
        return read_parquet(file)
    raise Refused(
        f"Assay does not read {suffix + ' files' if suffix else 'files with no extension'}; send "
        ".csv, .tsv, .jsonl or .parquet, or leave this one out with the contract's `files`"
    )
