"""A line every few seconds while a feed lands, so that a long landing does not look stuck."""

import time
from collections.abc import Callable, Iterable, Iterator

from assay.core.wording import counted
from assay.landing.arrivals import Arrival

QUIET_SECONDS = 5.0


class Progress:
    def __init__(self, feed: str, say: Callable[[str], None]) -> None:
        self._feed = feed
        self._say = say
        self._said_at = time.monotonic()
        self._place = ""
        self._count_records = 0

    def through(self, arrivals: Iterable[Arrival], count: int) -> Iterator[Arrival]:
        for number, arrival in enumerate(arrivals, 1):
            self._place = f"at {arrival.name}, file {number:,} of {count:,}; "
            yield arrival
            self.add(0)

    def add(self, count_records: int) -> None:
        self._count_records += count_records
        if time.monotonic() - self._said_at >= QUIET_SECONDS:
            records = counted(self._count_records, "record")
            self._say(f"{self._feed}: {self._place}{records} read so far.")
            self._said_at = time.monotonic()
