"""Reads a bronze folder's log. This writes nothing, so it is safe while a build runs."""

import bisect
import hashlib
import json
from collections import Counter
from pathlib import Path

from assay.bronze.entries import (
    FORMAT_VERSION,
    Commit,
    Decision,
    Delivery,
    Dismissal,
    Head,
    Position,
    StoredFile,
    WriterSchema,
)
from assay.bronze.erasures import Erasure
from assay.bronze.scans import Source
from assay.core.errors import AssayError

RESTORE = "Restore it from a backup of the bronze folder."


class Log:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.deliveries: list[Delivery] = []
        self.files: list[StoredFile] = []
        self.decisions: dict[int, Decision] = {}
        self.dismissals: list[Dismissal] = []
        self.accepted: set[int] = set()
        self.confirmed: set[int] = set()
        """Released once it was loaded, or as a repeat, and so not merely from a hold."""
        self.reread_in: dict[int, int] = {}
        """For each delivery that was read again, the commit that last did so."""
        self._stale: dict[str, frozenset[int]] = {}
        self.alerted: dict[tuple[str, str], dict[str, int]] = {}
        """For each address and subject, the problems that were sent and are not over."""
        self.positions: dict[tuple[str, str], Position] = {}
        """By feed and topic."""
        self.schemas: dict[str, WriterSchema] = {}
        self.erasures: list[Erasure] = []
        self.replaced: set[str] = set()
        """The files that erasures have removed."""
        self.count_rewrites: Counter[str] = Counter()
        """By feed, the erasures that have changed its records."""
        self._count_commits = 0
        self._seal = b""
        if self._head_file.exists():
            count = max(self._read_head().commits, _highest_number(folder / "log"))
            for number in range(1, count + 1):
                self._read_entry(self._entry_file(number))

    def is_withdrawn(self, delivery: Delivery) -> bool:
        decision = self.decisions.get(delivery.sequence)
        return decision is not None and decision.action == "withdraw"

    def position(self, sequence: int) -> int:
        return bisect.bisect_left(self.deliveries, sequence, key=lambda known: known.sequence)

    def source(self, file: StoredFile) -> Source:
        return Source(self.folder / file.path, self._stale.get(file.path, frozenset()))

    @property
    def _head_file(self) -> Path:
        return self.folder / "format.json"

    def _entry_file(self, number: int) -> Path:
        return self.folder / "log" / f"{number:08d}.json"

    def _read_head(self) -> Head:
        try:
            content = json.loads(self._head_file.read_bytes())
            if content["format_version"] > FORMAT_VERSION:
                raise AssayError(
                    f"{self.folder} has format version {content['format_version']}, and this "
                    f"release of Assay reads up to {FORMAT_VERSION}. Upgrade Assay."
                )
            return Head(**content)
        except (ValueError, KeyError, TypeError):
            raise AssayError(f"{self._head_file} is damaged. {RESTORE}") from None

    def _read_entry(self, file: Path) -> None:
        if not file.exists():
            raise AssayError(f"{file} is missing. {RESTORE}")
        entry = file.read_bytes()
        body = entry.partition(b'"commit":')[2][:-2]
        expected, seal = self._sealed(body)
        if entry != expected:
            raise AssayError(f"{file} is damaged, or does not follow the entry before. {RESTORE}")
        self._apply(Commit.model_validate_json(body), seal)

    def _sealed(self, commit: bytes) -> tuple[bytes, bytes]:
        """The next entry and its checksum, which also covers every entry before it."""
        seal = hashlib.sha256(self._seal + commit).hexdigest().encode()
        return b'{"sha256":"%s","commit":%s}\n' % (seal, commit), seal

    def _apply(self, commit: Commit, seal: bytes) -> None:
        self._seal = seal
        self.deliveries += commit.deliveries
        for delivery in commit.rereads:
            self.deliveries[self.position(delivery.sequence)] = delivery
            self.reread_in[delivery.sequence] = self._count_commits + 1
        replaced = frozenset(delivery.sequence for delivery in commit.rereads)
        for file in self.files if replaced else []:
            # A message that is decoded again keeps its line, and is as erased as it was.
            lasting = {"messages", "erased" if commit.rereads[0].reader == "kafka" else None}
            is_own = file.feed == commit.rereads[0].feed and file.kind not in lasting
            if is_own and file.last_sequence >= min(replaced):
                self._stale[file.path] = self.source(file).stale | replaced
        self.files += [file for file in commit.files if file.path not in commit.replaced.values()]
        if commit.erasures:
            self._apply_erasures(commit)
        self.decisions |= {decision.sequence: decision for decision in commit.decisions}
        self.dismissals += commit.dismissals
        for decision in (one for one in commit.decisions if one.action == "release"):
            if commit.deliveries or decision.sequence in self.accepted:
                self.confirmed.add(decision.sequence)
        self.accepted.update(commit.accepted)
        self.positions |= {(one.feed, one.topic): one for one in commit.positions}
        self.schemas |= {schema.id: schema for schema in commit.schemas}
        for alert in commit.alerts:
            known = self.alerted.get((alert.to, alert.about), {}) | alert.problems
            self.alerted[alert.to, alert.about] = {key: n for key, n in known.items() if n}
        self._count_commits += 1

    def _apply_erasures(self, commit: Commit) -> None:
        self.erasures += commit.erasures
        self.replaced |= commit.replaced.keys()
        self.count_rewrites.update({file.feed for file in commit.files})
        new = {file.path: file for file in commit.files}
        for old, path in commit.replaced.items():
            if path and old in self._stale:
                self._stale[path] = self._stale[old]
        places = (commit.replaced.get(file.path, file.path) for file in self.files)
        self.files = [new.get(p, file) for file, p in zip(self.files, places, strict=True) if p]
        purged = {one.feed for one in commit.erasures if one.action == "purge"}
        gone = {one.sequence for one in self.deliveries if one.feed in purged}
        self.deliveries = [
            _without_originals(one, self.replaced)
            for one in self.deliveries
            if one.feed not in purged
        ]
        self.decisions = {n: one for n, one in self.decisions.items() if n not in gone}
        self.reread_in = {n: one for n, one in self.reread_in.items() if n not in gone}
        self.dismissals = [one for one in self.dismissals if one.sequence not in gone]
        self.accepted -= gone
        self.confirmed -= gone
        self.positions = {key: one for key, one in self.positions.items() if one.feed not in purged}


def _without_originals(delivery: Delivery, removed: set[str]) -> Delivery:
    if not any(file.original in removed for file in delivery.files):
        return delivery
    parts = [
        p.model_copy(update={"original": None}) if p.original in removed else p
        for p in delivery.parts
    ]
    return delivery.model_copy(update={"original": None, "parts": parts})


def _highest_number(folder: Path) -> int:
    names = (path.stem for path in folder.glob("*"))
    return max((int(name) for name in names if name.isdecimal()), default=0)
