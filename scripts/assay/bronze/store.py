"""Opens, checks and appends to a bronze folder.

A commit's files are moved into place first, and count once its log entry exists. So a crash leaves
either a whole commit, or files that no entry lists and that the next writer clears away.
"""

import bisect
import hashlib
import json
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from assay import disk
from assay.bronze.checksums import Checksums
from assay.bronze.entries import FORMAT_VERSION, Commit, Decision, Delivery, Head, StoredFile
from assay.bronze.scans import Source
from assay.errors import AssayError
from assay.project import Project

_RESTORE = "Restore it from a backup of the bronze folder."


class Bronze:
    """The state of a bronze folder. To write, the caller must hold the warehouse's lock."""

    def __init__(self, project: Project) -> None:
        self.folder = project.bronze
        self.checksums = Checksums(project.scratch / "checksums.json")
        self.deliveries: list[Delivery] = []
        self.files: list[StoredFile] = []
        self.decisions: dict[int, Decision] = {}
        self.accepted: set[int] = set()
        self.reread_in: dict[int, int] = {}
        """For each delivery that was read again, the commit that last did so."""
        self._stale: dict[str, frozenset[int]] = {}
        self._project = project
        self._count_commits = 0
        self._seal = b""
        self._read_log()
        self._check_files()
        if self._count_commits and not self.is_read_only:
            self._mark_seen()

    @property
    def is_read_only(self) -> bool:
        return self._project.shared_bronze is not None

    @property
    def incoming(self) -> Path:
        """Where the next commit's files are written. On bronze's own disk, so moving is atomic."""
        return self.folder / "incoming"

    @property
    def here_since(self) -> float:
        """When this warehouse was first used where it is. Copying a project renews file times."""
        return self._seen_marker.stat().st_mtime if self._seen_marker.exists() else time.time()

    def is_withdrawn(self, delivery: Delivery) -> bool:
        decision = self.decisions.get(delivery.sequence)
        return decision is not None and decision.action == "withdraw"

    def was_tried(self, attempt: str) -> bool:
        """Whether `note_tried` was told of some work that came to nothing. It may be forgotten."""
        return self._attempt_file(attempt).exists()

    def note_tried(self, attempt: str) -> None:
        disk.write_atomically(self._attempt_file(attempt), b"")

    def position(self, sequence: int) -> int:
        return bisect.bisect_left(self.deliveries, sequence, key=lambda known: known.sequence)

    def source(self, file: StoredFile) -> Source:
        return Source(self.folder / file.path, self._stale.get(file.path, frozenset()))

    def name_for(self, feed: str, suffix: str) -> str:
        """A path for a file of the next commit."""
        return f"data/{self._count_commits + 1:08d}/{feed}-{suffix}"

    def begin(self) -> None:
        """Get ready for a commit, clearing what an interrupted one left."""
        self._project.require_own_bronze()
        if not self._head_file.exists() or self._read_head().format_version < FORMAT_VERSION:
            self._write_head()
        for leftover in (self.incoming, (self.folder / self.name_for("", "")).parent):
            if leftover.exists():
                shutil.rmtree(leftover)
        self.incoming.mkdir()

    def commit(self, commit: Commit, written: Mapping[str, Path] | None = None) -> None:
        """Append `commit`. `written` says where each of its files is now."""
        for file in commit.files:
            disk.move_into_place((written or {})[file.path], self.folder / file.path)
            self.checksums.remember(self.folder / file.path, file.sha256)
        if commit.files:
            disk.sync(self.folder / "data")
            disk.sync(self.folder)
        entry, seal = self._sealed(commit.model_dump_json().encode())
        disk.write_atomically(self._entry_file(self._count_commits + 1), entry)
        self._apply(commit, seal)
        self._write_head()
        self._mark_seen()
        self.checksums.save()
        self.abandon()

    def append(self, commit: Commit) -> None:
        """A commit that has no files."""
        self.begin()
        self.commit(commit)

    def abandon(self) -> None:
        shutil.rmtree(self.incoming, ignore_errors=True)

    @property
    def _head_file(self) -> Path:
        return self.folder / "format.json"

    @property
    def _seen_marker(self) -> Path:
        return self._project.scratch / "has-bronze"

    def _attempt_file(self, attempt: str) -> Path:
        return self._project.scratch / "tried" / hashlib.sha256(attempt.encode()).hexdigest()

    def _mark_seen(self) -> None:
        if not self._seen_marker.exists() or self._seen_marker.read_bytes() != bytes(self.folder):
            disk.write_atomically(self._seen_marker, bytes(self.folder))

    def _entry_file(self, number: int) -> Path:
        return self.folder / "log" / f"{number:08d}.json"

    def _write_head(self) -> None:
        head = Head(format_version=FORMAT_VERSION, commits=self._count_commits)
        disk.write_atomically(self._head_file, head.model_dump_json().encode() + b"\n")

    def _read_log(self) -> None:
        if not self._head_file.exists():
            self._require_unused()
            return
        head = self._read_head()
        for number in range(1, max(head.commits, _highest_number(self.folder / "log")) + 1):
            self._read_entry(self._entry_file(number))

    def _require_unused(self) -> None:
        if self.is_read_only:
            raise AssayError(
                f"ASSAY_BRONZE names {self.folder}, which has no format.json. "
                "Point it at the bronze folder of a warehouse that has been built."
            )
        if (self.folder / "log").exists() or (self.folder / "data").exists():
            raise AssayError(f"{self._head_file} is missing. {_RESTORE}")
        if self._seen_marker.exists():
            raise AssayError(
                f"{self.folder} is missing, and this warehouse was built from it. Restore it from "
                f"a backup. To start again with no history, remove {self._project.warehouse}."
            )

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
            raise AssayError(f"{self._head_file} is damaged. {_RESTORE}") from None

    def _read_entry(self, file: Path) -> None:
        if not file.exists():
            raise AssayError(f"{file} is missing. {_RESTORE}")
        entry = file.read_bytes()
        body = entry.partition(b'"commit":')[2][:-2]
        expected, seal = self._sealed(body)
        if entry != expected:
            raise AssayError(f"{file} is damaged, or does not follow the entry before. {_RESTORE}")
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
            if file.feed == commit.rereads[0].feed and file.last_sequence >= min(replaced):
                self._stale[file.path] = self.source(file).stale | replaced
        self.files += commit.files
        self.decisions |= {decision.sequence: decision for decision in commit.decisions}
        self.accepted.update(commit.accepted)
        self._count_commits += 1

    def _check_files(self) -> None:
        for file in self.files:
            path = self.folder / file.path
            if not path.is_file():
                raise AssayError(f"{path} is missing. {_RESTORE}")
            if self.checksums.of(path) != file.sha256:
                raise AssayError(f"{path} is damaged: its checksum does not match. {_RESTORE}")
        self.checksums.save()


def _highest_number(folder: Path) -> int:
    names = (path.stem for path in folder.glob("*"))
    return max((int(name) for name in names if name.isdecimal()), default=0)
