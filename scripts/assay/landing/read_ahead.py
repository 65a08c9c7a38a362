"""Reads a feed's next files on other threads, while they land one after another."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import NamedTuple

from assay.bronze.checksums import Stamp
from assay.contracts.contract import Contract
from assay.landing.arrivals import Arrival
from assay.landing.contents import content_of, read_arrival, stamps
from assay.landing.readers import is_read_in_bulk
from assay.landing.readers.reading import Reading

_LEAST_BYTES = 2**17
"""A smaller file is mostly Python's work, which threads do not share."""
_MOST_BYTES = 48 * 2**20
_MOST_THREADS = 4


class _Ahead(NamedTuple):
    arrival: Arrival
    result: Future[tuple[list[Stamp], Reading] | None] | None
    is_over: Event
    """Its turn has passed, so what is left of it is not read."""


class ReadAhead:
    """It decides nothing. A file that it has not read whole and without an error is read again."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._waiting: deque[_Ahead] = deque()

    def through(
        self, arrivals: Iterable[Arrival], is_new: Callable[[Arrival], bool]
    ) -> Generator[Arrival, None, None]:
        count_threads = min(os.cpu_count() or 1, _MOST_THREADS)
        threads, waiting = ThreadPoolExecutor(count_threads), self._waiting

        def turns(count_left: int) -> Iterator[Arrival]:
            while len(waiting) > count_left:
                yield waiting[0].arrival
                waiting.popleft().is_over.set()

        try:
            for arrival in arrivals:
                result, is_over = None, Event()
                with contextlib.suppress(Exception):
                    if not arrival.remotes and is_new(arrival) and _is_worth_it(arrival):
                        result = threads.submit(self._read, arrival, is_over)
                waiting.append(_Ahead(arrival, result, is_over))
                yield from turns(count_threads)
            yield from turns(0)
        finally:
            while waiting:
                waiting.pop().is_over.set()
            threads.shutdown(cancel_futures=True)

    def take(self, arrival: Arrival, seen: list[Stamp]) -> Reading | None:
        """Once, in its turn, and only if its files had the stamps `seen` when they were read."""
        if not self._waiting or self._waiting[0].arrival is not arrival:
            return None
        result, self._waiting[0] = self._waiting[0].result, self._waiting[0]._replace(result=None)
        read = result.result() if result else None
        return read[1] if read and read[0] == seen else None

    def _read(self, arrival: Arrival, is_over: Event) -> tuple[list[Stamp], Reading] | None:
        tables, size = [], 0
        with contextlib.suppress(Exception):
            seen = stamps(arrival)
            with read_arrival(arrival, self._contract, {}) as reading:
                for table in reading.batches:
                    tables.append(table)
                    size += table.get_total_buffer_size()
                    if size > 2 * _MOST_BYTES or is_over.is_set():
                        return None
            reading.batches = iter(tables)
            return seen, reading
        return None


def _is_worth_it(arrival: Arrival) -> bool:
    size = sum(size for size, _, _ in stamps(arrival))
    return _LEAST_BYTES <= size <= _MOST_BYTES and all(
        is_read_in_bulk(content_of(file)) for file in arrival.files
    )
