"""What one feed's deliveries are to each other. Each function takes them all, oldest first."""

from collections.abc import Sequence

from assay.bronze import names
from assay.bronze.entries import Delivery
from assay.bronze.log import Log


def file_paths(deliveries: Sequence[Delivery]) -> dict[int, str]:
    """By `file_sequence`, a path that all versions of one file share, wherever it was moved."""
    paths: dict[int, str] = {}
    newest: dict[str, int] = {}
    last_at: dict[str, Delivery] = {}
    moved: set[int] = set()
    by_sequence = {delivery.sequence: delivery for delivery in deliveries}
    for one in deliveries:
        if one.file_sequence in paths:
            if not one.is_copy or _is_move(by_sequence[one.file_sequence], one):
                moved.add(one.sequence)
        else:
            path, last = one.path, last_at.get(one.path)
            is_own = last and (last.sequence in moved or last.sequence == last.file_sequence)
            if last and is_own and newest[paths[last.file_sequence]] == last.file_sequence:
                path = paths[last.file_sequence]
            paths[one.file_sequence], newest[path] = path, one.file_sequence
        last_at[one.path] = one
    return paths | _dated_paths(deliveries, by_sequence)


def name_ranks(deliveries: Sequence[Delivery]) -> dict[str, int]:
    """A folder comes after its files, in case those were once landed one by one."""
    keys = {d.name: names.natural_key(d.name + "/\U0010ffff" * bool(d.parts)) for d in deliveries}
    return {name: rank for rank, name in enumerate(sorted(keys, key=keys.__getitem__))}


def last_names(deliveries: Sequence[Delivery]) -> dict[int, str]:
    """For each that landed, the last name of its series under which it came before anything else
    landed. A snapshot that came again unchanged on a later day is that day's too."""
    found: dict[int, str] = {}
    landed = None
    for one in deliveries:
        if one.outcome == "landed":
            landed, found[one.sequence] = one, one.name
        elif (
            landed
            and one.repeat_of == landed.sequence
            and not one.is_copy
            and names.is_same_series(landed.name, one.name)
        ):
            found[landed.sequence] = max(found[landed.sequence], one.name, key=names.natural_key)
    return found


def withdrawn_starts(deliveries: Sequence[Delivery], log: Log) -> dict[int, str]:
    """For each tail of a file that was withdrawn, and of which nothing stands, that file's name."""
    by_sequence = {delivery.sequence: delivery for delivery in deliveries}
    found, standing = {}, set()
    for tail in (one for one in deliveries if one.extent == "tail"):
        start = by_sequence[tail.file_sequence]
        start = by_sequence[start.repeat_of or start.sequence]
        if log.is_withdrawn(start) and tail.file_sequence not in standing:
            found[tail.sequence] = start.name
        is_settled = tail.sequence in log.accepted or tail.sequence in log.decisions
        if is_settled and not log.is_withdrawn(tail):
            standing.add(tail.file_sequence)
    return found


def _is_move(start: Delivery, copy: Delivery) -> bool:
    """A copy beside its file may be edited into the next delivery."""
    is_same_inode = start.file_id and copy.file_id and start.file_id[0] == copy.file_id[0]
    return bool(is_same_inode) or names.is_archived(start.name, copy.name)


def _dated_paths(
    deliveries: Sequence[Delivery], by_sequence: dict[int, Delivery]
) -> dict[int, str]:
    """What landed as latest.csv, and then came under a dated name, belongs to that name. So the
    next latest.csv does not rewrite it."""
    return {
        twin.file_sequence: repeat.path
        for repeat in reversed(deliveries)
        if (twin := by_sequence.get(repeat.repeat_of or 0))
        and names.is_dated_name_of(twin.name, repeat.name)
        and not (repeat.is_copy or names.is_copy_name(twin.name, repeat.name))
    }
