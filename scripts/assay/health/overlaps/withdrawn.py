"""Records that were withdrawn, and came again in a file that was only saved anew."""

from collections.abc import Iterator

from assay.bronze.entries import Delivery
from assay.health.overlaps.feed import Feed, Version
from assay.health.state import Oddity


def back(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    out: dict[int, list[tuple[list[Version], Version]]] = {}
    for file in feed.landed_files:
        for version in (one for one in file if all(map(feed.bronze.is_withdrawn, one))):
            out.setdefault(version[-1].rows_in_file, []).append((file, version))
    pairs = [
        (was, file[-1])
        for file in feed.landed_files
        if feed.is_open(file[-1], wanted)
        for of_file, was in out.get(file[-1][-1].rows_in_file, [])
        if (of_file is file and was is file[-2]) or _was_out(feed, was, file[-1])
    ]
    pieces = [
        (one.sequence, place, side)
        for place, pair in enumerate(pairs)
        for side, version in zip([-1, 1], pair, strict=True)
        for one in version
    ]
    for row in feed.ask("same_records_sql", pieces) if pieces else []:
        was, now = pairs[row["place"]]
        yield _oddity(feed, was[-1], now[-1])


def snapshot(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    """Known by its bytes, or by having no difference from the one before."""
    *earlier, now = (one for one in feed.logged if one.outcome == "landed")
    is_unchanged = now.extent == "difference" and not now.rows_landed
    for was in filter(feed.bronze.is_withdrawn, earlier) if now.sequence in wanted else []:
        is_same = was is earlier[-1] and is_unchanged and was.rows_in_file == now.rows_in_file
        if is_same or was.checksum == now.checksum:
            yield _oddity(feed, was, now)


def _was_out(feed: Feed, version: Version, other: Version) -> bool:
    """One that is withdrawn later may have made way for the other."""
    decision = feed.bronze.decisions.get(version[0].sequence)
    return decision is not None and decision.at < other[0].ingested_at


def _oddity(feed: Feed, was: Delivery, now: Delivery) -> Oddity:
    other = "its withdrawn version" if was.name == now.name else f"the withdrawn {was.name}"
    text = f"{now.name} has the very records of {other}, so they count again"
    return feed.oddity(now, text, f"If it was only saved again: {feed.withdraw(now)}")
