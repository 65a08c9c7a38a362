"""Files that were written anew, and lack what they had or have what was taken out."""

from collections.abc import Iterable, Iterator
from typing import Any

from assay.bronze import names
from assay.core.wording import counted
from assay.health.overlaps.feed import Feed, Version
from assay.health.state import Oddity

_LEAST_WIPED = 10
_LEAST_PERIOD_SECONDS = 3600
"""Times that are closer together may be those of the export."""

Row = dict[str, Any]


def wiped(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    for earlier, last in feed.rewritten(wanted) if feed.contract.resent == "replace" else []:
        before, now = 0, last[-1].rows_in_file
        for version in earlier:
            if feed.is_confirmed(version) or not _wipes(before, version[-1].rows_in_file):
                before = version[-1].rows_in_file
        if _wipes(before, now):
            text = f"{last[-1].name} was rewritten, and replaced {before:,} records with {now:,}"
            step = "If it is cut off, have it sent again, or `assay withdraw` takes it out."
            yield feed.oddity(last[-1], text, step)


def of_another_period(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    """Once that has been accepted of a file, it is taken for a window that moves."""
    columns = [
        column.name
        for column in feed.contract.columns
        if column.type.family in {"date", "timestamp", "timestamptz"} and not column.reads_file_name
    ]
    files = list(feed.rewritten(wanted)) if columns and feed.contract.resent == "replace" else []
    pieces = [
        (one.sequence, version[0].sequence)
        for earlier, last in files
        for version in [*earlier, last]
        for one in version
    ]
    found = feed.ask("periods_sql", pieces, columns) if pieces else []
    periods = {row["sequence"]: row for row in found}

    def left_behind(earlier: list[Version], version: Version) -> Iterator[tuple[int, str]]:
        now = periods.get(version[0].sequence)
        for was in filter(None, (periods.get(one[0].sequence) for one in reversed(earlier))):
            yield from ((was["n"], c) for at, c in enumerate(columns) if _is_apart(was, now, at))

    for earlier, last in files:
        released = (at for at, version in enumerate(earlier) if feed.is_confirmed(version))
        is_window = any(any(left_behind(earlier[:at], earlier[at])) for at in released)
        if not is_window and (first := next(left_behind(earlier, last), None)):
            text = f"{last[-1].name} was rewritten, and replaced {counted(first[0], 'record')}"
            step = "If the name is used for one period after another, set `resent: append`."
            yield feed.oddity(last[-1], f"{text} whose {first[1]} is in another period", step)


def dropped(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    """Under a name with no date, each version is likely the next batch."""
    files = [
        (earlier, last)
        for earlier, last in feed.rewritten(wanted)
        if names.day_in(last[-1].name) or names.month_in(last[-1].name)
    ]
    for row in dropped_keys(feed, files):
        if 2 * row["count_kept"] >= row["count_before"]:
            one, earlier = feed.standing[row["sequence"]], feed.standing[row["earlier"]]
            keys = counted(row["n"], "key")
            text = f"{one.name} was rewritten without {keys} that it had, which silver keeps"
            step = f"If it takes the place of its earlier version: {feed.withdraw(earlier)}"
            yield feed.oddity(one, text, step)


def dropped_keys(feed: Feed, files: Iterable[tuple[list[Version], Version]]) -> list[Row]:
    """As `dropped_keys_sql`, for each last version that lacks keys of the earlier ones."""
    pieces = [
        (one.sequence, last[-1].sequence, int(version is last))
        for earlier, last in files
        for version in [*earlier, last]
        for one in version
    ]
    return [row for row in feed.ask("dropped_keys_sql", pieces) if row["n"]] if pieces else []


def brought_back(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    """A withdrawn file that was only saved again."""
    pieces = []
    for *earlier, last in feed.landed_files:
        if earlier and feed.is_open(last, wanted):
            is_out = all(map(feed.bronze.is_withdrawn, earlier[-1]))
            if is_out and earlier[-1][-1].rows_in_file == last[-1].rows_in_file:
                pieces += [(one.sequence, last[-1].sequence, -1) for one in earlier[-1]]
                pieces += [(one.sequence, last[-1].sequence, 1) for one in last]
    for row in feed.ask("same_records_sql", pieces) if pieces else []:
        one = feed.standing[row["sequence"]]
        text = f"{one.name} has the very records of its withdrawn version, so they count again"
        yield feed.oddity(one, text, f"If it was only saved again: {feed.withdraw(one)}")


def _wipes(count_before: int, count_now: int) -> bool:
    return count_before >= _LEAST_WIPED and 2 * count_now < count_before


def _is_apart(was: Row, now: Row | None, column: int) -> bool:
    first, last = f"first_{column}", f"last_{column}"
    if not now or was[first] is None or now[first] is None:
        return False
    is_period = was[last] - was[first] > _LEAST_PERIOD_SECONDS
    return bool(is_period and (was[last] < now[first] or now[last] < was[first]))
