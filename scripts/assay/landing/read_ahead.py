"""Reads a feed's next files on other threads, while they land one after another."""

import contextlib
import os
from collections import deque
from collections.abc import Container, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from assay.bronze.checksums import Stamp
from assay.contracts.contract import Contract
from assay.landing.arrivals import Arrival
from assay.landing.contents import read_arrival, stamps
from assay.landing.readers.reading import Reading

_LEAST_BYTES = 2**17
"""A smaller file is mostly Python's work, which threads do not share."""
_MOST_BYTES = 48 * 2**20
_MOST_THREADS = 4

_Read = tuple[list[Stamp], Reading] | None


class ReadAhead:
    """It decides nothing. A file that it has not read whole and without an error is read again."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._current: tuple[Arrival, Future[_Read]] | None = None

    def through(
        self, arrivals: Iterable[Arrival], known_paths: Container[str]
    ) -> Generator[Arrival, None, None]:
        count_threads = min(os.cpu_count() or 1, _MOST_THREADS)
        threads = ThreadPoolExecutor(count_threads)
        waiting: deque[tuple[Arrival, Future[_Read] | None]] = deque()

        def first() -> Arrival:
            arrival, read = waiting.popleft()
            self._current = (arrival, read) if read else None
            return arrival

        try:
            for arrival in arrivals:
                is_wanted = arrival.path not in known_paths and _is_middling(arrival)
                waiting.append(
                    (arrival, threads.submit(self._read, arrival) if is_wanted else None)
                )
                if len(waiting) > count_threads:
                    yield first()
            while waiting:
                yield first()
        finally:
            self._current = None
            threads.shutdown(cancel_futures=True)

    def take(self, arrival: Arrival, seen: list[Stamp]) -> Reading | None:
        """Once, and only if its files had the stamps `seen` when they were read."""
        current, self._current = self._current, None
        read = current[1].result() if current and current[0] is arrival else None
        return read[1] if read and read[0] == seen else None

    def _read(self, arrival: Arrival) -> _Read:
        tables, size = [], 0
        with contextlib.suppress(Exception):
            seen = stamps(arrival)
            with read_arrival(arrival, self._contract, {}) as reading:
                for table in reading.batches:
                    tables.append(table)
                    if (size := size + table.get_total_buffer_size()) > 2 * _MOST_BYTES:
                        return None
            reading.batches = iter(tables)
            return seen, reading
        return None


def _is_middling(arrival: Arrival) -> bool:
    with contextlib.suppress(OSError):
        if not arrival.remotes:
            return _LEAST_BYTES <= sum(size for size, _, _ in stamps(arrival)) <= _MOST_BYTES
    return False
