"""Lands one feed's files as one commit."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow as pa

from assay.bronze.checksums import Stamp
from assay.bronze.entries import Commit, Decision, Delivery, PartFile
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.core.spreadsheets import NOTE_COLUMN
from assay.landing import tails
from assay.landing.arrivals import Arrival, StillChanging
from assay.landing.contents import checksum_of, read_arrival, stamps
from assay.landing.erasing.guard import Guard
from assay.landing.history import History
from assay.landing.parts import Pending
from assay.landing.read_ahead import ReadAhead
from assay.landing.readers import reader_id
from assay.landing.readers.reading import Reading, Refused
from assay.landing.readers.totals import FoundTotals
from assay.landing.snapshots import keep_differences
from assay.landing.spellings import reads_otherwise, spellings_in
from assay.landing.tails import Base, NotGrown, Tally

Found = dict[str, Any]
"""Fields of a log entry."""
_COUNTS = {"how_read", "rows_in_file", "malformed_in_file"}


def now() -> datetime:
    return datetime.now(UTC)


def next_place(earlier: Sequence[Delivery]) -> tuple[int, datetime]:
    """Each delivery has a moment of its own, so that history's intervals are never empty."""
    moment = now()
    if earlier and abs(moment - earlier[-1].ingested_at) < timedelta(milliseconds=1):
        moment = max(moment, earlier[-1].ingested_at + timedelta(microseconds=1))
    return earlier[-1].sequence + 1 if earlier else 1, moment


def entry_of_moment(
    earlier: Sequence[Delivery], feed: str, origin: str, prefix: str = "", **fields: Any
) -> Delivery:
    """For a delivery that is no file, and so is named after its time."""
    sequence, moment = next_place(earlier)
    name = f"{prefix}{moment:%Y-%m-%dT%H:%M:%SZ}"
    if any(one.name == name and one.feed == feed for one in earlier):
        name = f"{prefix}{moment:%Y-%m-%dT%H:%M:%S.%fZ}"
    place = {"feed": feed, "sequence": sequence, "file_sequence": sequence, "ingested_at": moment}
    usual = {"path": f"{origin}/{name}", "name": name, "checksum": "", "size": 0}
    return Delivery.model_validate(place | usual | {"outcome": "landed"} | fields)


class Lander:
    def __init__(
        self,
        bronze: Bronze,
        contract: Contract,
        on_read: Callable[[int], None] = lambda _: None,
        withdraws_cuts: bool = True,
    ) -> None:
        """`on_read` is told the size of each batch of records. The macros of 0.3.0 cannot withdraw
        a half-written record, so for them a file that completes one is a rewritten file."""
        self._on_read = on_read
        self._withdraws_cuts = withdraws_cuts
        self.history = History(contract, bronze)
        self.reader = reader_id(contract)
        self.deliveries: list[Delivery] = []
        self.ahead = ReadAhead(contract)
        self._bronze = bronze
        self._contract = contract
        self._pending = Pending(bronze, contract.feed)
        self._guard = Guard(bronze, contract)
        self._rereads: dict[int, Delivery] = {}

    def is_new(self, arrival: Arrival) -> bool:
        """Neither its path nor its bytes have been seen, so it will have to be read."""
        return arrival.path not in self.history.last_seen and not self.history.twins(
            checksum_of(arrival, self._bronze.checksums)
        )

    def land(self, arrival: Arrival) -> Delivery | None:
        """Land a file, unless it is known. Raises StillChanging to leave it for later."""
        seen, history = stamps(arrival), self.history
        checksum = checksum_of(arrival, self._bronze.checksums)
        is_known = history.is_known(arrival, checksum, self.reader)
        if is_known and not self._is_exported_again(arrival, seen):
            return None
        refusal = history.refusal(arrival, checksum)
        attempt = f"{self.reader} {checksum} {arrival.path}"
        if refusal and self._bronze.was_tried(attempt):
            return None
        for remote in arrival.remotes:
            remote.fetch()
        entry = self._new_entry(arrival, checksum, seen)
        if not is_known and (original := history.original_of(arrival, entry)):
            found = self._as_repeat(original, "a copy of") | {
                "is_copy": True,
                "repeat_of": original.repeat_of or original.sequence,
                "file_sequence": original.file_sequence,
            }
        elif twin := history.repeated(arrival, checksum):
            found = self._as_repeat(twin, "the same bytes as")
        else:
            found = self._read_or_refuse(arrival, entry, seen)
        delivery = entry.model_copy(update=found)
        if refusal and delivery.outcome == "refused" and _cause(delivery) == _cause(refusal):
            self._bronze.note_tried(attempt)
            return None
        return self._add(delivery)

    def land_again(self, arrival: Arrival, repeat: Delivery) -> None:
        """Land what was logged as a repeat."""
        seen = stamps(arrival)
        entry = self._new_entry(arrival, repeat.checksum, seen)
        entry = entry.model_copy(update={"size": repeat.size, "file_id": repeat.file_id})
        self._add(entry.model_copy(update=self._read_or_refuse(arrival, entry, seen)))

    def begin_rereading(self, sequences: set[int]) -> None:
        self._bronze.begin()
        self._pending.replaced = frozenset(sequences)

    def reread(self, arrival: Arrival, entry: Delivery, settings: Contract) -> None:
        """Store a delivery's records anew, to the same extent. Call it in order of sequence."""
        earlier = [
            self._rereads.get(other.sequence, other)
            for other in self.history.deliveries
            if entry.extent != "whole" and other.sequence < entry.sequence
        ]
        landed = [other for other in earlier if other.outcome == "landed"]
        base, since = None, None
        if entry.extent == "tail":
            own = [d for d in earlier if d.file_sequence == entry.file_sequence][-1]
            twins = [d for d in landed if d.sequence == own.repeat_of]
            counts = twins[0].model_dump(include=_COUNTS) if twins else {}
            base = Base(own.model_copy(update=counts), entry.cut_line)
        elif entry.extent == "difference":
            since = [other.sequence for other in landed if other.extent == "whole"][-1], landed[-1]
        found = self._read(arrival, entry, stamps(arrival), base, since, settings)
        self._rereads[entry.sequence] = entry.model_copy(update=found | {"reader": self.reader})

    def commit(self, decisions: list[Decision] | None = None) -> None:
        if self.deliveries or self._rereads:
            pending = self._pending
            pending.finish()
            self._guard.forget(next_place(self.deliveries or self._bronze.deliveries)[0])
            self._guard.store(pending)
            commit = Commit(
                deliveries=self.deliveries,
                rereads=list(self._rereads.values()),
                files=pending.files,
                decisions=decisions or [],
            )
            self._bronze.commit(commit, pending.written)

    def _add(self, delivery: Delivery) -> Delivery:
        self.deliveries.append(delivery)
        self.history.add(delivery)
        return delivery

    def _as_repeat(self, twin: Delivery, relation: str) -> Found:
        withdrawn = ", which was withdrawn" if self._bronze.is_withdrawn(twin) else ""
        return twin.model_dump(include=_COUNTS) | {
            "outcome": "repeat",
            "repeat_of": twin.sequence,
            "reason": f"{relation} {twin.name}{withdrawn}",
        }

    def _is_exported_again(self, arrival: Arrival, seen: list[Stamp]) -> bool:
        """Whether the newest snapshot was written anew, which shows that its feed is alive."""
        last = self.history.last_seen[arrival.path]
        if self._contract.delivery != "snapshot" or not self.history.is_newest(last):
            return False
        written_at = max(modified for _, modified, _ in seen) / 1e9
        since = max(last.ingested_at.timestamp(), self._bronze.here_since)
        return since < written_at <= now().timestamp()

    def _new_entry(self, arrival: Arrival, checksum: str, seen: list[Stamp]) -> Delivery:
        if not (self.deliveries or self._pending.files):
            self._bronze.begin()
        sequence, moment = next_place(self.deliveries or self._bronze.deliveries)
        self._guard.forget(sequence)  # A file that was left for later had this number.
        return Delivery(
            feed=self._contract.feed,
            sequence=sequence,
            file_sequence=sequence,
            path=arrival.path,
            name=arrival.name,
            ingested_at=moment,
            checksum=checksum,
            size=sum(size for size, _, _ in seen),
            file_id=arrival.file_id,
            parts=[
                PartFile(path=p.path, name=p.name, checksum=p.checksum(self._bronze.checksums))
                for p in arrival.parts
            ],
            outcome="landed",
            reader=self.reader,
        )

    def _read_or_refuse(self, arrival: Arrival, entry: Delivery, seen: list[Stamp]) -> Found:
        """The fields of the log entry that depend on the file's content."""
        history, contract, since = self.history, self._contract, None
        last = history.last_landed
        if contract.delivery == "snapshot" and last and (whole := history.snapshot_base(arrival)):
            since = whole, last
        try:
            for base in self._bases(arrival, entry):
                try:
                    return self._read(arrival, entry, seen, base, since, contract)
                except NotGrown:
                    continue
            return self._read(arrival, entry, seen, None, since, contract)
        except Refused as refusal:
            # A link may lead to any file of the machine, such as a key.
            is_kept = not any(file.is_linked for file in arrival.files)
            is_kept = is_kept and not self._guard.is_active  # It may hold an erased person.
            self._guard.forget(entry.sequence)
            kept = self._finish(arrival, entry, seen, needs_original=is_kept)
            return {"outcome": "refused", "reason": str(refusal)} | kept

    def _bases(self, arrival: Arrival, entry: Delivery) -> Iterator[Base]:
        """The ways in which the file may have grown, the simplest first."""
        if earlier := self.history.grown_from(arrival, entry):
            if tails.is_at_line_end(arrival.file, earlier.size):
                yield Base(earlier)
            if self._withdraws_cuts and (base := tails.cut_base(arrival, earlier, self._contract)):
                yield base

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
            copy = logged.original or self._pending.copy_original(
                file.file, size, checksum, entry.sequence
            )
            if copy is None:
                raise StillChanging
            kept.append(logged.model_copy(update={"original": copy}))
        return {"parts": kept} if entry.parts else {"original": kept[0].original}

    def _read(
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
            self._pending.add(tables(), reading.header, reading.contents, entry.sequence)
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
        pending = self._pending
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


def _cause(refused: Delivery) -> str:
    """Without the fix, which follows a semicolon."""
    return str(refused.reason).partition(";")[0]


def labelled(table: pa.Table, entry: Delivery) -> pa.Table:
    names = pa.repeat(pa.scalar(entry.name, pa.string()), len(table))
    if entry.parts:
        names, table = table["_delivery"], table.drop_columns("_delivery")
    labels = {
        "_ingested_at": pa.repeat(
            pa.scalar(entry.ingested_at, pa.timestamp("us", "UTC")), len(table)
        ),
        "_delivery": names,
        "_sequence": pa.repeat(pa.scalar(entry.sequence, pa.int32()), len(table)),
    }
    for name, values in labels.items():
        table = table.add_column(0, name, values)
    return table
