"""Files that are named as the correction of another, which still counts."""

from collections.abc import Iterator

from assay.core.wording import counted
from assay.health.overlaps import late, rewrites
from assay.health.overlaps.feed import Feed, called
from assay.health.overlaps.pairs import Pair, open_pairs
from assay.health.state import Oddity


def of_records(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    for pair in open_pairs(feed, wanted):
        few = " If it fixes only a few records, have the whole file sent." * (not pair.is_whole)
        yield _oddity(feed, pair, "and silver has the records of both", _choice(feed, pair) + few)


def of_keys(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    pairs = open_pairs(feed, wanted)
    yield from _lost(feed, pairs)
    doubts = [pair for pair in pairs if not pair.is_sure]
    counts = late.count_set_back(feed, [(pair.fixed, pair.original) for pair in doubts])
    for pair, count in zip(doubts, counts, strict=True):
        if count:
            yield _oddity(feed, pair, f"and {_has_values(pair.fixed[-1].name, count)}")
    whole = [pair for pair in pairs if pair.is_whole]
    for row in rewrites.dropped_keys(feed, [([one.original], one.fixed) for one in whole]):
        pair, keys = whole[row["place"]], counted(row["n"], "key")
        what = f"and lacks {keys} of that, which silver keeps"
        if not pair.is_sure:
            what = f"and silver keeps {keys} that only {pair.original[-1].name} has"
        yield _oddity(feed, pair, what)


def of_snapshots(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    for pair in open_pairs(feed, wanted & {max(feed.accepted)}):
        if not pair.is_sure:
            yield _oddity(feed, pair, f"and silver follows {pair.later[-1].name}")


def _lost(feed: Feed, pairs: list[Pair]) -> Iterator[Oddity]:
    """Corrections whose values are not those in silver."""
    latest_by = feed.contract.latest_by
    pairs = [pair for pair in pairs if latest_by or pair.later is pair.original]
    counts = late.count_set_back(feed, [(pair.original, pair.fixed) for pair in pairs])
    for pair, count in zip(pairs, counts, strict=True):
        what = f"which came after it, so {late.gone_back(count)}"
        again = "under a name with a later revision"
        if latest_by:
            what = f"yet by {latest_by} {_has_values('that', count)}"
            again = f"with a later {latest_by}"
        if not pair.is_sure:
            what = f"and {_has_values(pair.original[-1].name, count)}"
        step = "" if pair.is_whole else f"For the correction to win, have it sent again {again}."
        if count:
            yield _oddity(feed, pair, what, step)


def _has_values(name: str, count: int) -> str:
    return f"silver has the values of {name} for {counted(count, 'key')}"


def _choice(feed: Feed, pair: Pair) -> str:
    original, fixed = pair.original[-1], pair.fixed[-1]
    if pair.is_sure:
        return f"If it takes the place of that: {feed.withdraw(original)}"
    return (
        f"If {original.name} is the older: {feed.withdraw(original)} "
        f"If it is the newer: {feed.withdraw(fixed)}"
    )


def _oddity(feed: Feed, pair: Pair, what: str, step: str = "") -> Oddity:
    original, fixed = pair.original[-1], pair.fixed[-1]
    text = f"{fixed.name} seems to correct {called(original, fixed)}, {what}"
    if not pair.is_sure:
        text = f"{original.name} and {fixed.name} seem to be revisions of one file, {what}"
    accepts = ", and so are the next such pairs of files" * pair.settles_stream
    return feed.oddity(pair.later[-1], text, step or _choice(feed, pair), accepts)
