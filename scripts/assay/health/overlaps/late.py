"""Where arrival decides: older files that came after newer ones."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from assay.bronze import kinship, names
from assay.bronze.entries import Delivery
from assay.core.wording import counted
from assay.health.overlaps.feed import Feed, Version
from assay.health.state import Oddity

_FOLLOWS = "and silver now follows it"


def by_date(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    named, dates = _dates(feed)
    late, newest = [], 0
    for sequence, day in dates:
        late += [sequence] * (day < newest and sequence in wanted)
        newest = max(newest, day)
    pieces = [(sequence, 0, day) for sequence, day in dates]
    for row in feed.ask("set_back_keys_sql", late, pieces, True) if late else []:
        one = feed.standing[row["sequence"]]
        text = f"{one.name} came after {named[row['earlier']]}, so {gone_back(row['n'])}"
        step = "For the newer values to win, set `latest_by`, if need be to a column made from "
        if latest_by := feed.contract.latest_by:
            step = f"Both have the same {latest_by}. Have the newer values sent again, or set "
            step += "`latest_by` to a column made from "
        yield feed.oddity(one, text, f"{step}the file's name.")


def by_age(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    """A version of a file that seems to be from before the one that it follows."""
    aged = [(*file, sign) for file in feed.rewritten(wanted) if (sign := sign_of_age(feed, *file))]
    pairs = [(last, earlier[-1]) for earlier, last, _ in aged]
    for (_, last, sign), count in zip(aged, count_set_back(feed, pairs, True), strict=True):
        if feed.contract.resent == "replace":
            yield _older(feed, last[-1], f"{sign}, and replaced its records")
        elif count:
            yield _older(feed, last[-1], f"{sign}, and {gone_back(count)}")


def snapshot(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    """One whose name sorts before the current one's is held, and so does not get here."""
    named, dates = _dates(feed)
    if feed.contract.ordered_names and dates and dates[-1][0] in wanted & {max(feed.accepted)}:
        sequence, day = max(dates, key=itemgetter(1))
        if dates[-1][1] < day:
            one = feed.standing[dates[-1][0]]
            yield _older(feed, one, f"{one.name} came after {named[sequence]}, {_FOLLOWS}")
    for earlier, last in feed.rewritten(wanted & {max(feed.accepted)}):
        if sign := sign_of_age(feed, earlier, last):
            yield _older(feed, last[-1], f"{sign}, {_FOLLOWS}")


def count_set_back(
    feed: Feed, pairs: Sequence[tuple[Version, Version]], only_ties: bool = False
) -> list[int]:
    """For each older and newer version, how many keys have the values of the older."""
    pieces = [
        (one.sequence, place, rank)
        for place, pair in enumerate(pairs)
        for rank, version in enumerate(pair)
        for one in version
    ]
    older = sorted({sequence for sequence, _, rank in pieces if not rank})
    counts = [0] * len(pairs)
    if older and feed.contract.key:
        for row in feed.ask("set_back_keys_sql", older, pieces, only_ties):
            counts[row["place"]] += row["n"]
    return counts


def gone_back(count_keys: int) -> str:
    return f"silver has gone back to its values for {counted(count_keys, 'key')}"


def sign_of_age(feed: Feed, earlier: list[Version], last: Version) -> str | None:
    before, one = earlier[-1][-1], last[0]
    other = "its earlier version" if before.name == one.name else before.name
    if one.rows_in_file and any(d.checksum == one.checksum for v in earlier[:-1] for d in v):
        return f"{one.name} has the bytes that it had before its last version"
    if before.file_id and one.file_id:
        if one.file_id[1] < before.file_id[1]:
            return f"{one.name} was last written before {other}"
        if one.file_id[0] == before.file_id[0]:
            return None
    before_it = (d for d in feed.logged if d.sequence < one.sequence)
    if names.is_archived(before.name, one.name) and all(d.path != one.path for d in before_it):
        return f"{one.name} is in an archive, yet differs from {other}"
    return None


def _dates(feed: Feed) -> tuple[dict[int, str], list[tuple[int, int]]]:
    """The accepted deliveries' names, and the days in them, or else the months."""
    named = {n: name for n, name in kinship.last_names(feed.logged).items() if n in feed.accepted}
    days = [(n, day) for n, name in named.items() if (day := names.day_in(name))]
    return named, days or [(n, at) for n, name in named.items() if (at := names.month_in(name))]


def _older(feed: Feed, one: Delivery, text: str) -> Oddity:
    return feed.oddity(one, text, f"If it is the older of the two: {feed.withdraw(one)}")
