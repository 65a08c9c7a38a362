"""Files that are named as the correction of another, which still counts."""

from collections.abc import Iterator
from typing import NamedTuple

from assay.bronze import names
from assay.core.wording import counted
from assay.health.overlaps import late, rewrites
from assay.health.overlaps.feed import Feed, Version
from assay.health.state import Oddity


class _Pair(NamedTuple):
    original: Version
    fixed: Version

    @property
    def later(self) -> Version:
        return max(self, key=lambda version: version[0].sequence)

    def oddity(self, feed: Feed, what: str) -> Oddity:
        text = f"{self.fixed[-1].name} seems to correct {self.original[-1].name}, {what}"
        step = f"If it takes the place of that: {feed.withdraw(self.original[-1])}"
        return feed.oddity(self.later[-1], text, step)


def of_records(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    for pair in _pairs(feed, wanted):
        yield pair.oddity(feed, "and silver has the records of both")


def of_keys(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    """One of under half the size is taken for a few fixed rows."""
    for pair in _pairs(feed, wanted):
        original, fixed = pair
        if pair.later is original and (count := late.count_set_back(feed, fixed, original)):
            yield pair.oddity(feed, f"which came after it, so {late.gone_back(count)}")
        elif 2 * fixed[-1].rows_in_file >= original[-1].rows_in_file:
            for row in rewrites.dropped_keys(feed, [([original], fixed)]):
                keys = counted(row["n"], "key")
                yield pair.oddity(feed, f"and lacks {keys} of that, which silver keeps")


def _pairs(feed: Feed, wanted: set[int]) -> Iterator[_Pair]:
    """But for a correction that may be only of the records that were rejected."""
    families: dict[str, list[list[Version]]] = {}
    for file in sorted(feed.files, key=lambda file: file[-1][0].sequence):
        if not file[-1][0].how_read.get("is_correction"):
            families.setdefault(names.uncorrected(file[-1][-1].name), []).append(file)
    for family in families.values():
        marked = [file for file in family if names.is_correction(file[-1][-1].name)]
        # An original that comes after its correction is late, unless it too has been corrected.
        if marked and feed.is_open(family[-1][-1], wanted):
            best = family[-1] if len(family[-1]) > 1 else marked[-1]
            for other in (file[-1] for file in family if file is not best):
                rejected = sum(feed.quarantined.get(one.sequence, 0) for one in other)
                pair = _Pair(other, best[-1])
                is_newest = pair.later is family[-1][-1]
                if is_newest and rejected < min(v[-1].rows_in_file for v in pair):
                    yield pair
