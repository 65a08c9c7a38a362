"""What a feed's earlier deliveries say about a file: known, moved, repeated, grown or rewritten."""

import hashlib
from collections.abc import Iterator
from itertools import takewhile
from pathlib import PurePosixPath

from assay.bronze import kinship, names, revisions
from assay.bronze.entries import Delivery
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.core.names import fold
from assay.landing import tails
from assay.landing.arrivals import Arrival
from assay.landing.contents import content_of
from assay.landing.readers.packing import unpacked_name
from assay.landing.readers.reading import Refused


class History:
    def __init__(self, contract: Contract, bronze: Bronze) -> None:
        self.deliveries: list[Delivery] = []
        self.last_seen: dict[str, Delivery] = {}
        """By path, whatever came of it."""
        self.last_read: dict[str, Delivery] = {}
        """By path, leaving out refusals."""
        self.last_landed: Delivery | None = None
        self.last_whole = 0
        self._contract = contract
        self._bronze = bronze
        self._last_delivered: Delivery | None = None
        self._by_checksum: dict[str, list[Delivery]] = {}
        self._by_kin: dict[int | str, dict[str, Delivery]] = {}
        """The last of each path, by its inode and by its file name."""
        self._repeated: set[int] = set()
        for delivery in bronze.deliveries:
            if delivery.feed == contract.feed:
                self.add(delivery)

    def add(self, delivery: Delivery) -> None:
        self.deliveries.append(delivery)
        self.last_seen[delivery.path] = delivery
        self._by_checksum.setdefault(delivery.checksum, []).append(delivery)
        if delivery.outcome != "refused":
            self.last_read[delivery.path] = delivery
            for kin in _kin(delivery):
                self._by_kin.setdefault(kin, {})[delivery.path] = delivery
            if not delivery.is_copy:
                self._last_delivered = delivery
                self._repeated.add(delivery.repeat_of or 0)
        if delivery.outcome == "landed":
            self.last_landed = delivery
        if delivery.extent == "whole":
            self.last_whole = delivery.sequence

    @property
    def is_ordered_by_arrival(self) -> bool:
        contract = self._contract
        is_unordered = contract.delivery == "changes" and contract.key and not contract.latest_by
        return bool(is_unordered) or contract.delivery == "snapshot"

    def is_known(self, arrival: Arrival, checksum: str, reader: str) -> bool:
        last = self.last_seen.get(arrival.path)
        if last is None or last.checksum != checksum:
            return False
        return last.outcome != "refused" or last.reader == reader or self._bronze.is_withdrawn(last)

    def refusal(self, arrival: Arrival, checksum: str) -> Delivery | None:
        """The entry, if these bytes were refused when last seen under this name."""
        last = self.last_seen.get(arrival.path)
        return last if last and last.checksum == checksum and last.outcome == "refused" else None

    def is_newest(self, delivery: Delivery) -> bool:
        return delivery is self._last_delivered

    def is_alias(self, path: str) -> bool:
        """Whether what was last under this name also came under another, as with latest.csv."""
        last = self.last_read.get(path)
        return last is not None and (last.outcome == "repeat" or last.sequence in self._repeated)

    def twins(self, checksum: str) -> list[Delivery]:
        """The landed deliveries with these bytes."""
        return [twin for twin in self._by_checksum.get(checksum, []) if twin.outcome == "landed"]

    def original_of(self, arrival: Arrival, entry: Delivery) -> Delivery | None:
        """The delivery of which this file is only a moved, renamed, copied or packed form."""
        if self.refusal(arrival, entry.checksum):
            return None
        found = (
            earlier
            for checksum in self._checksums(arrival, entry)
            for earlier in reversed(self._by_checksum.get(checksum, []))
            if earlier.path != entry.path and self._is_same_file(earlier, entry, arrival)
        )
        return next(found, None)

    def repeated(self, arrival: Arrival, checksum: str) -> Delivery | None:
        """The delivery with the same bytes that makes landing this one pointless."""
        contract = self._contract
        last_read = self.last_read.get(arrival.path)
        if last_read and last_read.checksum == checksum and contract.delivery != "snapshot":
            return last_read
        twins = [twin for twin in self.twins(checksum) if self._is_same_data(twin, arrival)]
        if twins and self._undoes_a_revision(arrival, twins[-1]):
            return None
        if self.is_ordered_by_arrival:
            twin = twins[-1] if twins else None
            if twin is None or twin.path == arrival.path:
                return twin if twin is self.last_landed else None
            is_current = twin is self.last_landed and not self._may_be_late(twin)
            return twin if is_current or self._bronze.is_withdrawn(twin) else None
        twins = [twin for twin in twins if twin.path != arrival.path]
        if last_read and not contract.key and not self.is_alias(arrival.path):
            twins = [twin for twin in twins if names.is_dated_name_of(arrival.name, twin.name)]
        return next(iter(twins), None)

    def grown_from(self, arrival: Arrival, entry: Delivery) -> Delivery | None:
        """The delivery whose bytes this file starts with, under this name or before a move."""
        if self._contract.delivery == "snapshot":
            return None
        if last := self.last_read.get(arrival.path):
            candidates = [last]
        else:
            kin = (one for key in _kin(entry) for one in self._by_kin.get(key, {}).values())
            candidates = [one for one in kin if one.rows_in_file and self._is_moved(one, entry)]
        for earlier in sorted(candidates, key=lambda one: -one.size):
            is_text = earlier.how_read.get("format") in {"csv", "jsonl", "json", "json envelope"}
            may_grow = is_text and "compression" not in earlier.how_read
            if may_grow and earlier.size < entry.size and tails.starts_with(arrival.file, earlier):
                return earlier
        return None

    def snapshot_base(self, arrival: Arrival) -> int | None:
        """Where the rows to compare a snapshot with start. None if it is to be stored whole."""
        last = self.last_landed
        if not (last and self._reads_alike(last, arrival)):
            return None
        declared = {fold(field.name) for field in self._contract.fields.values()}
        files = [file.name for file in last.files] + [file.name for file in arrival.files]
        folders = {
            frozenset(v for k, v in names.partitions(name).items() if fold(k) in declared)
            for name in files
        }
        return self.last_whole if len(folders) == 1 else None

    def _checksums(self, arrival: Arrival, entry: Delivery) -> Iterator[str]:
        """Also that of a packed file's content, if a file of that name has come unpacked."""
        yield entry.checksum
        inner = PurePosixPath(unpacked_name(entry.path)).name
        if inner != PurePosixPath(entry.path).name and inner in self._by_kin and not arrival.parts:
            digest = hashlib.sha256()
            try:
                for chunk in content_of(arrival).chunks():
                    digest.update(chunk)
            except Refused:
                return
            yield digest.hexdigest()

    def _is_same_file(self, earlier: Delivery, entry: Delivery, arrival: Arrival) -> bool:
        if earlier.outcome == "refused" and _extension(earlier) != _extension(entry):
            return False
        if names.is_archived(earlier.name, entry.name):
            return True
        if self._changes_meaning(earlier, entry) or self._may_be_late(earlier):
            return False
        if arrival.remotes:
            is_moved = is_moved_object(earlier, arrival)
        elif earlier.file_id is None and entry.file_id:
            # Earlier releases kept no id. A file from before that landing is the one that landed.
            is_older = entry.file_id[1] <= earlier.ingested_at.timestamp() * 1e9
            is_moved = is_older and not names.is_same_series(earlier.name, entry.name)
        else:
            is_moved = earlier.file_id == entry.file_id
        return is_moved or names.is_copy_name(earlier.name, entry.name)

    def _is_moved(self, earlier: Delivery, entry: Delivery) -> bool:
        """For a file that has been written to since. A deleted file's inode is soon used again."""
        if names.is_same_series(earlier.name, entry.name) or self._changes_meaning(earlier, entry):
            return False
        is_same_inode = earlier.file_id and entry.file_id and earlier.file_id[0] == entry.file_id[0]
        return bool(is_same_inode) or names.is_copy_name(earlier.name, entry.name)

    def _changes_meaning(self, earlier: Delivery, entry: Delivery) -> bool:
        """Whether the new name says something of the records that the old one did not."""
        is_renamed = PurePosixPath(earlier.name).name != PurePosixPath(entry.name).name
        return (
            names.version_folder(entry.name) not in {None, names.version_folder(earlier.name)}
            or not _partitions(entry).items() <= _partitions(earlier).items()
            or (is_renamed and bool(self._contract.columns_from_file_name))
        )

    def _may_be_late(self, snapshot: Delivery) -> bool:
        """If it is held for its name, its bytes under another name need their own verdict."""
        if self._contract.delivery != "snapshot" or not self._contract.ordered_names:
            return False
        sequence, bronze = snapshot.sequence, self._bronze
        if (
            snapshot.outcome != "landed"
            or sequence in bronze.accepted
            or sequence in bronze.decisions
        ):
            return False
        before = [one for one in self.deliveries if one.sequence < sequence]
        ranks = kinship.name_ranks(self.deliveries)
        return any(ranks[snapshot.name] < ranks[n] for n in kinship.last_names(before).values())

    def _undoes_a_revision(self, arrival: Arrival, twin: Delivery) -> bool:
        """As a_v3.csv does with the bytes of a.csv, if a_v2.csv came between."""
        since = takewhile(lambda one: one is not twin, reversed(self.deliveries))
        return revisions.revision(arrival.name).is_marked and any(
            one.outcome == "landed" and revisions.corrects(arrival.name, one.name) for one in since
        )

    def _is_same_data(self, earlier: Delivery, arrival: Arrival) -> bool:
        """Two partitions may have the same bytes."""
        return self._reads_alike(earlier, arrival) and _partitions(earlier) == _partitions(arrival)

    def _reads_alike(self, earlier: Delivery, arrival: Arrival) -> bool:
        """Whether the same text in both would be the same record."""
        contract = self._contract
        named = contract.columns_from_file_name
        if named & set(contract.key) or (named and contract.delivery == "snapshot"):
            return earlier.name == arrival.name
        return names.version_folder(earlier.name) == names.version_folder(arrival.name)


def is_moved_object(earlier: Delivery, arrival: Arrival) -> bool:
    """Given the same bytes. A bucket has no moves: the object is copied, and the first deleted."""
    if not arrival.remotes or names.is_same_series(earlier.name, arrival.name):
        return False
    return all(arrival.remotes[0].has_gone(file.path) for file in earlier.files)


def _partitions(one: Delivery | Arrival) -> dict[str, str]:
    return names.partitions(one.name + "/" * bool(one.parts))


def _extension(delivery: Delivery) -> str:
    return PurePosixPath(unpacked_name(delivery.name)).suffix.lower()


def _kin(delivery: Delivery) -> list[int | str]:
    """What a file keeps when it is moved."""
    path = PurePosixPath(delivery.path)
    return [*(delivery.file_id or ())[:1], path.name, path.stem]
