"""Decides what each of a feed's files is, and lands them as one commit."""

from collections.abc import Callable, Iterator
from datetime import datetime

from assay.bronze.checksums import Stamp
from assay.bronze.entries import Commit, Decision, Delivery, PartFile
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.landing import numbering, tails
from assay.landing.arrivals import Arrival
from assay.landing.contents import checksum_of, stamps
from assay.landing.history import History
from assay.landing.keeper import Found, Keeper
from assay.landing.readers import reader_id
from assay.landing.readers.reading import Refused
from assay.landing.tails import Base, NotGrown

_COUNTS = {"how_read", "rows_in_file", "malformed_in_file"}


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
        self._keeper = Keeper(bronze, contract, on_read)
        self._withdraws_cuts = withdraws_cuts
        self.history = History(contract, bronze)
        self.reader = reader_id(contract)
        self.deliveries: list[Delivery] = []
        self.ahead = self._keeper.ahead
        self._bronze = bronze
        self._contract = contract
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
        self._keeper.pending.replaced = frozenset(sequences)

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
        found = self._keeper.read(arrival, entry, stamps(arrival), base, since, settings)
        self._rereads[entry.sequence] = entry.model_copy(update=found | {"reader": self.reader})

    def commit(self, decisions: list[Decision] | None = None) -> None:
        if self.deliveries or self._rereads:
            rereads = list(self._rereads.values())
            commit = Commit(deliveries=self.deliveries, rereads=rereads, decisions=decisions or [])
            self._keeper.commit(commit, self._next_place()[0])

    def _next_place(self) -> tuple[int, datetime]:
        return numbering.next_place(self.deliveries or self._bronze.deliveries)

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
        return since < written_at <= numbering.now().timestamp()

    def _new_entry(self, arrival: Arrival, checksum: str, seen: list[Stamp]) -> Delivery:
        if not (self.deliveries or self._keeper.pending.files):
            self._bronze.begin()
        sequence, moment = self._next_place()
        self._keeper.reuse(sequence)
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
                    return self._keeper.read(arrival, entry, seen, base, since, contract)
                except NotGrown:
                    continue
            return self._keeper.read(arrival, entry, seen, None, since, contract)
        except Refused as refusal:
            kept = self._keeper.keep_refused(arrival, entry, seen)
            return {"outcome": "refused", "reason": str(refusal)} | kept

    def _bases(self, arrival: Arrival, entry: Delivery) -> Iterator[Base]:
        """The ways in which the file may have grown, the simplest first."""
        if earlier := self.history.grown_from(arrival, entry):
            if tails.is_at_line_end(arrival.file, earlier.size):
                yield Base(earlier)
            if self._withdraws_cuts and (base := tails.cut_base(arrival, earlier, self._contract)):
                yield base


def _cause(refused: Delivery) -> str:
    """Without the fix, which follows a semicolon."""
    return str(refused.reason).partition(";")[0]
