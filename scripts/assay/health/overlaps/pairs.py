"""Which of a feed's accepted files seem, by their names, to take the place of which."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from assay.bronze import names, revisions
from assay.health.overlaps.feed import Feed, Version

File = list[Version]

_RELEASES_OF_A_STREAM = 2


@dataclass(frozen=True)
class Pair:
    original: Version
    fixed: Version
    is_sure: bool
    """Whether it is known which of the two is the newer."""
    is_whole: bool
    """A correction of under half the file's size is taken for a few fixed records."""
    settles_stream: bool = False
    """Whether its release would hold for the later pairs of the same two series."""

    @property
    def later(self) -> Version:
        return max(self.original, self.fixed, key=lambda version: version[0].sequence)


def open_pairs(feed: Feed, wanted: set[int]) -> list[Pair]:
    """Two series of names whose pairs are released time after time are two streams, for as long as
    each file of the one comes with one of the other."""
    files = [file for file in feed.files if not file[-1][0].how_read.get("is_correction")]
    files.sort(key=lambda file: file[-1][0].sequence)
    found: list[Pair] = []
    releases: dict[str, dict[tuple[str, str], int]] = {}
    for family in revisions.families(files, _name):
        before = releases.pop(series := names.series(_name(family[0])), {})
        for pair in _pairs_in(feed, family) if len(family) > 1 else []:
            both = names.series(pair.original[-1].name), names.series(pair.fixed[-1].name)
            count = before.get(both, 0)
            if feed.is_confirmed(pair.later) or count >= _RELEASES_OF_A_STREAM:
                releases.setdefault(series, {})[both] = count + 1
            elif feed.is_open(pair.later, wanted):
                found.append(replace(pair, settles_stream=count + 1 == _RELEASES_OF_A_STREAM))
    return found


def _name(file: File) -> str:
    """A correction stays one when it is moved over its original."""
    own = revisions.revision(last := file[-1][-1].name)
    first = revisions.revision(file[0][0].name)
    return file[0][0].name if first.family == own.family and first.marks > own.marks else last


def _pairs_in(feed: Feed, family: list[File]) -> Iterator[Pair]:
    """Each file with the last revision that may take its place, and any smaller ones after that."""
    named = list(map(_name, family))
    if revisions.are_batches(set(named)):
        return
    ranks = list(map(revisions.revision, named))
    has_v1 = any(rank.is_first_version for rank in ranks)
    sizes = [file[-1][-1].rows_in_file for file in family]
    revised = list(_not_of_rejected(feed, family))
    for at, file in enumerate(family):
        if _rejected(feed, file[-1]) >= sizes[at]:
            continue
        for later in (n for n in reversed(revised) if n > at):
            fixed = family[later][-1]
            is_marked = ranks[at].is_marked or ranks[later].is_marked
            is_shelved = names.unshelved(named[at]) == named[later] != named[at]
            if is_marked and not is_shelved and not _has_moved_on(feed, file, family[later]):
                is_sure = _is_sure(file, fixed, ranks[at], ranks[later], has_v1)
                is_whole = 2 * sizes[later] >= max(sizes[:later])
                yield Pair(file[-1], fixed, is_sure, is_whole)
                if is_whole:
                    break


def _is_sure(
    file: File, fixed: Version, was: revisions.Revision, now: revisions.Revision, has_v1: bool
) -> bool:
    """Beside a_v1, a plain name may be the newest. So may one that is written again and again."""
    original, written = file[-1][0], fixed[0].file_id
    if written and written[1] > original.ingested_at.timestamp() * 1e9:
        return True
    is_in_use = len(file) > 1 and original.sequence > fixed[0].sequence
    return was.surely_precedes(now) and not is_in_use and (was.is_marked or not has_v1)


def _not_of_rejected(feed: Feed, family: list[File]) -> Iterator[int]:
    """The places of those with more records than the ones before them left rejected."""
    count_open = 0
    for at, file in enumerate(family):
        count_open -= file[-1][-1].rows_in_file
        if count_open < 0:
            yield at
        count_open = max(count_open, 0) + _rejected(feed, file[-1])


def _rejected(feed: Feed, version: Version) -> int:
    return sum(feed.quarantined.get(one.sequence, 0) for one in version)


def _has_moved_on(feed: Feed, one: File, other: File) -> bool:
    """Whether one's name is in use for batch after batch: an earlier version of it was released
    when the other was there."""
    return any(
        feed.is_confirmed(version) and version[0].sequence > beside[-1][0].sequence
        for file, beside in [(one, other), (other, one)]
        for version in file[:-1]
    )
