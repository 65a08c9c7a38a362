"""Files that are named as the correction of another, which still counts."""

from collections.abc import Iterator
from typing import NamedTuple

from assay.bronze import names, revisions
from assay.core.wording import counted
from assay.health.overlaps import late, rewrites
from assay.health.overlaps.feed import Feed, Version
from assay.health.state import Oddity

File = list[Version]


class _Pair(NamedTuple):
    original: Version
    fixed: Version

    @property
    def later(self) -> Version:
        return max(self, key=lambda version: version[0].sequence)

    @property
    def is_whole(self) -> bool:
        """One of under half the size is taken for a few fixed rows."""
        return 2 * self.fixed[-1].rows_in_file >= self.original[-1].rows_in_file

    @property
    def series(self) -> tuple[str, ...]:
        return tuple(names.series(version[-1].name) for version in self)

    def oddity(self, feed: Feed, what: str, step: str = "") -> Oddity:
        text = f"{self.fixed[-1].name} seems to correct {self.original[-1].name}, {what}"
        step = step or f"If it takes the place of that: {feed.withdraw(self.original[-1])}"
        return feed.oddity(self.later[-1], text, step)


def of_records(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    for pair in _pairs(feed, wanted):
        original, fixed = (version[-1] for version in pair)
        step = ""
        if not pair.is_whole:
            step = f"If it takes the place of all of that: {feed.withdraw(original)} "
            step += "If it fixes a few records, have the whole file sent."
        elif pair.later is pair.original:
            step = f"If it takes the place of that: {feed.withdraw(original)} "
            step += f"If it is the other way round: {feed.withdraw(fixed)}"
        yield pair.oddity(feed, "and silver has the records of both", step)


def of_keys(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    pairs, latest_by = _pairs(feed, wanted), feed.contract.latest_by
    may_lose = [pair for pair in pairs if latest_by or pair.later is pair.original]
    for pair, count in zip(may_lose, late.count_set_back(feed, may_lose), strict=True):
        if not count:
            continue
        what = f"which came after it, so {late.gone_back(count)}"
        again = "under a name with a later revision"
        if latest_by:
            what = f"yet by {latest_by} silver has the values of that for {counted(count, 'key')}"
            again = f"with a later {latest_by}"
        step = "" if pair.is_whole else f"For it to win, have it sent again {again}."
        yield pair.oddity(feed, what, step)
    whole = [pair for pair in pairs if pair.is_whole]
    for row in rewrites.dropped_keys(feed, [([one.original], one.fixed) for one in whole]):
        what = f"and lacks {counted(row['n'], 'key')} of that, which silver keeps"
        yield whole[row["place"]].oddity(feed, what)


def _pairs(feed: Feed, wanted: set[int]) -> list[_Pair]:
    """Once a pair is released, files of the same two series are two streams, for as long as each
    of the one comes with one of the other."""
    files = [file for file in feed.files if not file[-1][0].how_read.get("is_correction")]
    found: list[_Pair] = []
    streams: dict[str, set[tuple[str, ...]]] = {}
    for family in revisions.families(files, lambda file: file[-1][-1].name):
        known = streams.pop(series := names.series(family[0][-1][-1].name), set())
        for pair in _pairs_in(feed, family):
            if feed.is_confirmed(pair.later) or pair.series in known:
                streams.setdefault(series, set()).add(pair.series)
            elif feed.is_open(pair.later, wanted):
                found.append(pair)
    return found


def _pairs_in(feed: Feed, family: list[File]) -> Iterator[_Pair]:
    """Each file with the last revision that may take its place, and any smaller ones after that."""
    named = [file[-1][-1].name for file in family]
    is_versioned = revisions.revision(named[-1]).is_numbered_version
    if len(set(map(names.series, named))) == 1 and not is_versioned:
        return
    whole = list(_not_of_rejected(feed, [file[-1] for file in family]))
    for file in (file for file in family if _rejected(feed, file[-1]) < file[-1][-1].rows_in_file):
        for fixed in reversed(whole):
            if not revisions.corrects(fixed[-1].name, file[-1][-1].name):
                break
            if not _has_moved_on(feed, file, fixed):
                yield (pair := _Pair(file[-1], fixed))
                if pair.is_whole:
                    break


def _not_of_rejected(feed: Feed, family: list[Version]) -> Iterator[Version]:
    """Those with more records than the ones before them left rejected."""
    count_open = 0
    for version in family:
        count_open -= version[-1].rows_in_file
        if count_open < 0:
            yield version
        count_open = max(count_open, 0) + _rejected(feed, version)


def _rejected(feed: Feed, version: Version) -> int:
    return sum(feed.quarantined.get(one.sequence, 0) for one in version)


def _has_moved_on(feed: Feed, file: File, fixed: Version) -> bool:
    """Whether a version from after the correction was released, so that the name is in use."""
    return any(feed.is_confirmed(one) and one[0].sequence > fixed[0].sequence for one in file[:-1])
