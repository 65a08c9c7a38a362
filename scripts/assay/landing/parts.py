"""Writes records into the Parquet files of a commit that is being prepared."""

import itertools
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from assay.bronze.entries import Kind, StoredFile
from assay.bronze.scans import Source
from assay.bronze.store import Bronze
from assay.core import disk
from assay.landing.readers.reading import Contents

_ROW_GROUP_BYTES = 48 * 2**20
# DuckDB's own. It would write a table twice if its scan came in larger, uneven pieces.
_ROW_GROUP_ROWS = 122_880
_SHARED_BYTES = 16 * 2**20


class Part:
    """One Parquet file being written. A row group is compressed while the next is read."""

    def __init__(self, file: Path, kind: Kind, header: list[str] | None = None) -> None:
        self.file = file
        self.kind = kind
        self.header = {_column(at, name): name for at, name in enumerate(header or [])}
        self.contents = Contents()
        self.last_sequence = 0
        self.count_rows = 0
        self.has_types = False
        self.column_types: dict[str, str] = {}
        self.marked: set[str] = set()
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = self._waiting_rows = 0
        self._writer: pq.ParquetWriter | None = None
        self._writing: Future[None] | None = None

    def add(self, table: pa.Table) -> None:
        """The table's last columns are the header's."""
        names = table.column_names[: table.num_columns - len(self.header)] + list(self.header)
        self.has_types = "_typed" in names
        self._waiting.append(table.rename_columns(names))
        self._waiting_bytes += table.get_total_buffer_size()
        self._waiting_rows += len(table)
        self.count_rows += len(table)
        while self._waiting_rows >= _ROW_GROUP_ROWS or self._waiting_bytes > _ROW_GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._wait()
        if self._writer:
            self._writer.close()
            self._writer = None

    def _wait(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def _flush(self) -> None:
        if not self._waiting:
            return
        table = pa.concat_tables(self._waiting)
        table, rest = table.slice(0, _ROW_GROUP_ROWS), table.slice(_ROW_GROUP_ROWS)
        self._waiting = [rest] if len(rest) else []
        self._waiting_bytes, self._waiting_rows = rest.nbytes, len(rest)
        for column in self.header.keys() - self.marked:
            if any(map(_has_marks, filter(len, table[column].chunks))):
                self.marked.add(column)
        self._wait()
        self._writer = self._writer or pq.ParquetWriter(
            self.file,
            table.schema,
            compression="lz4",
            use_dictionary=_repetitive(table),
            dictionary_pagesize_limit=2**16,
            write_statistics=[name for name in table.column_names[:2] if name != "_delivery"],
            write_batch_size=2**14,
        )
        thread = ThreadPoolExecutor(1)
        self._writing = thread.submit(self._writer.write_table, table)
        thread.shutdown(wait=False)


def _repetitive(table: pa.Table) -> list[str]:
    """The columns that are worth a dictionary, by their first rows."""
    start = table.slice(0, 2048)
    plain = [field.name for field in start.schema if not pa.types.is_nested(field.type)]
    return [name for name in plain if 4 * len(start[name].unique()) <= len(start)]


def _has_marks(cells: pa.Array) -> bool:
    """As `StoredFile.marked`. Most columns have neither mark, which their bytes show at once."""
    if not pa.types.is_string(cells.type):
        return True
    _, offsets, values = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    text = values[int(bounds[0]) : int(bounds[-1])].to_pybytes()
    if b"," in text or b"." not in text:
        return b"," in text
    is_point, ends = np.frombuffer(text, np.uint8) == ord("."), bounds - bounds[0]
    for back in (1, 2, 3):
        is_point[ends[ends >= back] - back] = False
    return bool(is_point.any())


def _column(position: int, name: str) -> str:
    """A name that every engine accepts. The log has the header as it was written."""
    return f"c{position + 1}_{re.sub('[^a-z0-9]+', '_', name.lower())[:40]}".rstrip("_")


class Pending:
    """The files of one feed's next commit. Small deliveries with the same header share a file."""

    def __init__(self, bronze: Bronze, feed: str, prefix: str = "") -> None:
        """Several in one commit each need a `prefix` for their files."""
        self.files: list[StoredFile] = []
        self.written: dict[str, Path] = {}
        self.replaced: frozenset[int] = frozenset()
        """The deliveries that this commit stores anew."""
        self._bronze = bronze
        self._feed = feed
        self._numbers = (f"{prefix}{number}" for number in itertools.count(1))
        self._shared: dict[object, Part] = {}
        self._originals = {f.sha256: f.path for f in bronze.files if f.kind == "original"}

    @cached_property
    def database(self) -> duckdb.DuckDBPyConnection:
        """For comparing snapshots. Starting one takes longer than comparing two small ones."""
        return duckdb.connect(config={"temp_directory": str(self._bronze.incoming / "spill")})

    def new_part(self, kind: Kind, header: list[str] | None = None) -> Part:
        return Part(self._bronze.incoming / f"{next(self._numbers)}.parquet", kind, header)

    def spool(self, tables: Iterable[pa.Table], header: list[str] | None) -> Part:
        """Write `tables` to a part of their own, which is not kept unless `keep` is called."""
        part = self.new_part("documents" if header is None else "rows", header)
        try:
            for table in tables:
                part.add(table)
        finally:
            part.close()
        return part

    def add(
        self,
        tables: Iterator[pa.Table],
        header: list[str] | None,
        contents: Contents,
        sequence: int,
    ) -> None:
        """Keep one delivery's records: all of them, or none if taking them raises."""
        start, size = [], 0
        for table in tables:
            start.append(table)
            size += table.get_total_buffer_size()
            if size > _SHARED_BYTES:
                self.keep(self.spool(itertools.chain(start, tables), header), contents, sequence)
                return
        key = header is None, tuple(header or ()), bool(start) and "_typed" in start[0].column_names
        if start and key not in self._shared:
            self._shared[key] = self.new_part("documents" if header is None else "rows", header)
        for table in start:
            self._shared[key].add(table)
            self._shared[key].contents.add(contents)
            self._shared[key].last_sequence = sequence

    def keep(self, part: Part, contents: Contents, sequence: int) -> None:
        part.close()
        if part.count_rows:
            about: dict[str, Any] = {"header": part.header, "has_types": part.has_types}
            about["column_types"] = part.column_types
            if part.kind == "rows":
                about["marked"] = sorted(part.marked)
            if part.kind == "documents":
                about["members"] = list(contents.members)
                about["has_long_numbers"] = contents.has_long_numbers
            self._list(part.file, part.kind, sequence, about)

    def replace(self, file: StoredFile, tables: Iterable[pa.Table]) -> str:
        """Keep other values for a stored file's rows. Returns their path."""
        part = self.new_part(file.kind)
        for table in tables:
            part.add(table)
        part.close()
        own = {"path", "size", "sha256", "kind", "feed", "last_sequence"}
        return self._list(part.file, file.kind, file.last_sequence, file.model_dump(exclude=own))

    def copy_original(
        self, source: Path, size: int, sha256: str | None, sequence: int
    ) -> str | None:
        """Keep a file's first bytes, once. None if they are no longer those with this checksum."""
        if sha256 and sha256 in self._originals:
            return self._originals[sha256]
        copy = self._bronze.incoming / f"{next(self._numbers)}.original"
        shutil.copyfile(source, copy)
        os.truncate(copy, size)
        found = disk.sha256(copy)
        if sha256 and found != sha256:
            return None
        path = self._list(copy, "original", sequence, {"sha256": found})
        return self._originals.setdefault(found, path)

    def finish(self) -> None:
        for part in self._shared.values():
            self.keep(part, part.contents, part.last_sequence)
        self._shared = {}

    def source(self, file: StoredFile) -> Source:
        if file.path in self.written:
            return Source(self.written[file.path], frozenset())
        path, stale = self._bronze.source(file)
        return Source(path, stale | self.replaced)

    def _list(self, file: Path, kind: Kind, sequence: int, about: dict[str, Any]) -> str:
        stored = StoredFile(
            path=self._bronze.name_for(self._feed, file.name),
            size=file.stat().st_size,
            sha256=about.pop("sha256", None) or disk.sha256(file),
            kind=kind,
            feed=self._feed,
            last_sequence=sequence,
            **about,
        )
        self.files.append(stored)
        self.written[stored.path] = file
        return stored.path
