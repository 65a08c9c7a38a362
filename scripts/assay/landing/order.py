"""The order in which a feed's new files land."""

import contextlib
from collections.abc import Sequence
from itertools import pairwise

from assay.bronze import names, revisions
from assay.bronze.checksums import Checksums
from assay.bronze.entries import Delivery
from assay.landing.arrivals import Arrival
from assay.landing.contents import checksum_of
from assay.landing.history import History, is_moved_object


def in_order(arrivals: Sequence[Arrival], history: History, checksums: Checksums) -> list[Arrival]:
    """By name, and a correction after its original. A file that is only another's second name,
    such as latest.csv or an archived copy, comes after it, so that it is logged under its own."""
    ordered = sorted(arrivals, key=lambda one: names.natural_key(one.name))
    ordered = revisions.after_originals(ordered, lambda one: one.name)
    checksums.work_out(one.file for whole in ordered for one in whole.files if not one.remote)
    twins: dict[str, list[int]] = {}
    for at, arrival in enumerate(ordered):
        with contextlib.suppress(OSError):
            checksum = checksum_of(arrival, checksums)
            last = history.last_seen.get(arrival.path)
            is_new = last is None or last.checksum != checksum
            if is_new and not _is_tidied_away(arrival, history.twins(checksum)):
                twins.setdefault(checksum, []).append(at)
    places = {at: (at, False) for at in range(len(ordered))}
    for group in twins.values():
        for at, later in pairwise(group):
            if _is_second_name(ordered[at], ordered[later], history):
                places[at] = later, True
    return [ordered[at] for at in sorted(places, key=places.__getitem__)]


def _is_tidied_away(arrival: Arrival, landed: list[Delivery]) -> bool:
    """A landed file in its new place is no other file's first name."""
    inode = (arrival.file_id or [None])[0] if landed else None
    return any(
        names.is_copy_name(twin.name, arrival.name)
        or (twin.path != arrival.path and twin.file_id is not None and twin.file_id[0] == inode)
        or is_moved_object(twin, arrival)
        for twin in landed
    )


def _is_second_name(one: Arrival, other: Arrival, history: History) -> bool:
    if names.is_copy_name(one.name, other.name):
        return False
    return (
        names.is_copy_name(other.name, one.name)
        or names.is_dated_name_of(one.name, other.name)
        or (history.is_alias(one.path) and other.path not in history.last_seen)
    )
