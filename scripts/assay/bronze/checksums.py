"""Remembers checksums, so that a build reads only the files that changed."""

import contextlib
import json
import os
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from assay.core import disk

Stamp = tuple[int, int, int]

# File times move in steps, so a write just after a checksum could leave them unchanged.
_SETTLING_NANOSECONDS = 50_000_000


def stamp(path: Path) -> Stamp:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_large(path: Path) -> bool:
    with contextlib.suppress(OSError):
        return path.stat().st_size > 2**20
    return False


class Checksums:
    """A cache in one file. Losing it costs only time."""

    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            stored = json.loads(file.read_bytes())
            self._known = {path: (tuple(seen), sha) for path, (seen, sha) in stored.items()}
        except (OSError, ValueError, TypeError, AttributeError):
            self._known = {}
        self._is_changed = False

    def of(self, path: Path) -> str:
        before = stamp(path)
        known_stamp, checksum = self._known.get(str(path), (None, ""))
        if known_stamp != before:
            is_settled = time.time_ns() - max(before[1:]) > _SETTLING_NANOSECONDS
            checksum = disk.sha256(path)
            if is_settled and stamp(path) == before:
                self.remember(path, checksum)
        return str(checksum)

    def work_out(self, paths: Iterable[Path]) -> None:
        """Those of large files, several at a time. An error is left for `of` to raise."""

        def one(path: Path) -> None:
            with contextlib.suppress(OSError):
                self.of(path)

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(one, filter(_is_large, paths)))

    def remember(self, path: Path, checksum: str) -> None:
        self._known[str(path)] = (stamp(path), checksum)
        self._is_changed = True

    def save(self) -> None:
        if self._is_changed:
            present = {path: known for path, known in self._known.items() if Path(path).exists()}
            disk.write_atomically(self._file, json.dumps(present).encode())
            self._is_changed = False
