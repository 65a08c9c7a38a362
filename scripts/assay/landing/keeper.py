"""Reads a file that is to land, and writes what bronze keeps of it."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from assay.bronze.checksums import Stamp
from assay.bronze.entries import Commit, Delivery
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.core.spreadsheets import NOTE_COLUMN
from assay.landing import tails
from assay.landing.arrivals import Arrival, StillChanging
from assay.landing.contents import read_arrival, stamps
from assay.landing.erasing.guard import Guard
from assay.landing.numbering import labelled
from assay.landing.parts import Pending
from assay.landing.read_ahead import ReadAhead
from assay.landing.readers.reading import Reading
from assay.landing.readers.totals import FoundTotals
from assay.landing.snapshots import keep_differences
from assay.landing.spellings import reads_otherwise, spellings_in
from assay.landing.tails import Base, Tally

Found = dict[str, Any]
"""Fields of a log entry."""


class Keeper:
    def __init__(self, bronze: Bronze, contract: Contract, on_read: Callable[[int], None]) -> None:
        self.ahead = ReadAhead(contract)
        self.pending = Pending(bronze, contract.feed)
        self._bronze = bronze
        self._contract = contract
        self._on_read = on_read
        self._guard = Guard(bronze, contract)

    def read(
        self,
        arrival: Arrival,
        entry: Delivery,
        seen: list[Stamp],
        base: Base | None,
        since: tuple[int, Delivery] | None,
        settings: Contract,
    ) -> Found:
        """For a snapshot, `since` is the last one stored whole, and the one just before."""
        if settings is self._contract and (reading := self.ahead.take(arrival, seen)):
            return self._keep(reading, arrival, entry, seen, base, since)
        totals: dict[str, list[int]] = {}
        while True:
            try:
                with read_arrival(arrival, settings, totals) as reading:
                    return self._keep(reading, arrival, entry, seen, base, since)
            except FoundTotals as found:
                totals[found.path] = found.lines

    def keep_refused(self, arrival: Arrival, entry: Delivery, seen: list[Stamp]) -> Found:
        # A link may lead to any file of the machine, such as a key.
        is_kept = not any(file.is_linked for file in arrival.files)
        is_kept = is_kept and not self._guard.is_active  # It may hold an erased person.
        self._guard.forget(entry.sequence)
        return self._finish(arrival, entry, seen, needs_original=is_kept)

    def reuse(self, sequence: int) -> None:
        """A file that was left for later may have had this number."""
        self._guard.forget(sequence)

    def commit(self, commit: Commit, next_sequence: int) -> None:
        """With the files that were written for it."""
        self.pending.finish()
        self._guard.forget(next_sequence)
        self._guard.store(self.pending)
        with_files = commit.model_copy(update={"files": self.pending.files})
        self._bronze.commit(with_files, self.pending.written)

    def _keep(
        self,
        reading: Reading,
        arrival: Arrival,
        entry: Delivery,
        seen: list[Stamp],
        base: Base | None,
        since: tuple[int, Delivery] | None,
    ) -> Found:
        known, new = Tally(), Tally()
        found: Found = {"extent": "tail" if base else "whole"}

        guard = self._guard
        guard.forget(entry.sequence)

        def tables() -> Iterator[pa.Table]:
            for table in tails.after(base, reading, known):
                new.add(table)
                self._on_read(len(table))
                yield guard.records(labelled(table, entry), reading.header, {})
            needs_original = reading.needs_original or new.malformed > 0
            # An erased person may also be in what was not read now: other sheets, or earlier lines.
            is_unread = base or reading.how["format"] == "xlsx"
            if guard.is_active and (is_unread or guard.has_changed(entry.sequence)):
                needs_original = False
            found.update(self._finish(arrival, entry, seen, needs_original))

        if self._contract.delivery == "snapshot" and not base:
            found |= self._keep_snapshot(tables(), reading, entry.sequence, since)
        else:
            self.pending.add(tables(), reading.header, reading.contents, entry.sequence)
        return {
            "how_read": reading.how
            | ({"is_correction": True} if NOTE_COLUMN in (reading.header or []) else {}),
            "file_sequence": base.delivery.file_sequence if base else entry.sequence,
            "cut_line": base and base.cut_line,
            "rows_in_file": known.rows + new.rows,
            "malformed_in_file": known.malformed + new.malformed,
            "rows_delivered": new.rows,
            "rows_landed": new.rows,
            "rows_malformed": new.malformed,
        } | found

    def _keep_snapshot(
        self,
        tables: Iterator[pa.Table],
        reading: Reading,
        sequence: int,
        since: tuple[int, Delivery] | None,
    ) -> Found:
        pending = self.pending
        snapshot = pending.spool(tables, reading.header)
        spellings = spellings_in(pending, snapshot, self._contract)
        if since is None or reads_otherwise(since[1].spellings, spellings):
            pending.keep(snapshot, reading.contents, sequence)
            return {"spellings": spellings}
        earlier = [file for file in self._bronze.files if file.feed == self._contract.feed]
        count = keep_differences(
            pending, snapshot, reading.contents, sequence, since[0], [*earlier, *pending.files]
        )
        return {"spellings": spellings, "extent": "difference", "rows_landed": count}

    def _finish(
        self, arrival: Arrival, entry: Delivery, seen: list[Stamp], needs_original: bool
    ) -> Found:
        """Where the files' own bytes are kept, if they are."""
        if stamps(arrival) != seen:
            raise StillChanging
        if not needs_original:
            return {}
        kept = []
        for file, logged, (size, _, _) in zip(arrival.files, entry.files, seen, strict=True):
            checksum = None if file.rebuilt_as else logged.checksum
            size = size if file.size is None else file.size
            copy = logged.original or self.pending.copy_original(
                file.file, size, checksum, entry.sequence
            )
            if copy is None:
                raise StillChanging
            kept.append(logged.model_copy(update={"original": copy}))
        return {"parts": kept} if entry.parts else {"original": kept[0].original}
