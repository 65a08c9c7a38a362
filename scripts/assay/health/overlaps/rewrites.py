"""Files that were written anew, and lack what they had."""

from collections.abc import Iterable, Iterator
from typing import Any

from assay.bronze import names
from assay.core.wording import counted
from assay.health.overlaps import late
from assay.health.overlaps.feed import Feed, Version
from assay.health.state import Oddity

_LEAST_WIPED = 10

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
        (one.sequence, place, version[0].sequence, is_compared)
        for place, (earlier, last) in enumerate(files)
        for version in [*earlier, last]
        for is_compared in [int(version is last or feed.is_confirmed(version))]
        for one in version
    ]
    found = feed.ask("left_periods_sql", pieces, columns) if pieces else []
    left = {
        row["sequence"]: row for row in sorted(found, key=lambda r: (r["earlier"], -r["place"]))
    }
    for earlier, last in files:
        is_window = any(version[0].sequence in left for version in earlier)
        if not is_window and (row := left.get(last[0].sequence)):
            was, column = counted(row["n"], "record"), columns[row["place"]]
            text = f"{last[-1].name} was rewritten, and replaced {was} with "
            text += f"{last[-1].rows_in_file:,} whose {column} is in another period"
            step = "If the name is used for one period after another, set `resent: append`"
            step += ", and withdraw the versions that were corrected" * (len(earlier) > 1)
            yield feed.oddity(last[-1], text, f"{step}.", ", now and in later periods")


def dropped(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    """Under a name with no date, each version is likely the next batch."""
    files = [file for file in feed.rewritten(wanted) if names.is_dated(file[1][-1].name)]
    for row in dropped_keys(feed, files):
        if 2 * row["count_kept"] >= row["count_before"]:
            file, keys = files[row["place"]], counted(row["n"], "key")
            one, earlier = file[1][-1], feed.standing[row["sequence"]]
            text = f"{one.name} was rewritten without {keys} that it had, which silver keeps"
            step = f"If it takes the place of its earlier version: {feed.withdraw(earlier)}"
            if sign := late.sign_of_age(feed, *file):
                step = f"{sign}. If it is the older of the two: {feed.withdraw(one)} {step}"
            yield feed.oddity(one, text, step)


def dropped_keys(feed: Feed, files: Iterable[tuple[list[Version], Version]]) -> list[Row]:
    """As `dropped_keys_sql`, for each last version that lacks keys of the earlier ones."""
    pieces = [
        (one.sequence, place, int(version is last))
        for place, (earlier, last) in enumerate(files)
        for version in [*earlier, last]
        for one in version
    ]
    return feed.ask("dropped_keys_sql", pieces) if pieces else []


def _wipes(count_before: int, count_now: int) -> bool:
    return count_before >= _LEAST_WIPED and 2 * count_now < count_before
