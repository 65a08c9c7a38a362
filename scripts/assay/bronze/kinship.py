"""What one feed's deliveries are to each other. Each function takes them all, oldest first."""

from collections.abc import Sequence

from assay.bronze import names, revisions
from assay.bronze.entries import Delivery
from assay.bronze.log import Log


def file_paths(deliveries: Sequence[Delivery]) -> dict[int, str]:
    """By `file_sequence`, a path that all versions of one file share, wherever it was moved."""
    paths: dict[int, str] = {}
    versions: dict[str, list[int]] = {}
    file_at: dict[str, int | None] = {}  # None where a mere copy is.
    by_sequence = {delivery.sequence: delivery for delivery in deliveries}

    def is_newest(file: int) -> bool:
        return versions[paths[file]][-1] == file

    for one in deliveries:
        start = by_sequence[one.file_sequence]
        if one is start:
            unshelved = one.path.removesuffix(one.name) + names.unshelved(one.name)
            file = file_at.get(one.path, file_at.get(unshelved))
            paths[one.sequence] = paths[file] if file and is_newest(file) else one.path
            versions.setdefault(paths[one.sequence], []).append(one.sequence)
        elif _is_renumbered(start, one) and is_newest(start.sequence):
            files = versions.pop(paths[start.sequence])
            versions.setdefault(one.path, []).extend(files)
            paths |= dict.fromkeys(files, one.path)
            file_at[start.path] = None
        file_at[one.path] = start.sequence if not one.is_copy or _is_move(start, one) else None
    return paths | _dated_paths(deliveries, by_sequence)


def name_ranks(deliveries: Sequence[Delivery]) -> dict[str, int]:
    """A folder comes after its files, in case those were once landed one by one."""
    keys = {d.name: names.natural_key(d.name + "/\U0010ffff" * bool(d.parts)) for d in deliveries}
    ordered = revisions.after_originals(sorted(keys, key=keys.__getitem__), str)
    return {name: rank for rank, name in enumerate(ordered)}


def last_names(deliveries: Sequence[Delivery]) -> dict[int, str]:
    """For each that landed, the last name of its series under which it came before anything else
    landed. A file that came again unchanged on a later day is that day's too."""
    by_sequence = {delivery.sequence: delivery for delivery in deliveries}
    renamed = {
        one.file_sequence: one.name
        for one in deliveries
        if _is_renumbered(by_sequence[one.file_sequence], one)
    }
    found: dict[int, str] = {}
    landed = None
    for one in (one for one in deliveries if not one.is_copy):
        name = renamed.get(one.file_sequence, one.name)
        if one.outcome == "landed":
            landed, found[one.sequence] = one, name
        elif (
            landed and one.repeat_of == landed.sequence and names.is_same_series(landed.name, name)
        ):
            found[landed.sequence] = max(found[landed.sequence], name, key=names.natural_key)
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


def _is_renumbered(start: Delivery, later: Delivery) -> bool:
    """Whether the file was renamed within its series, as when its date was wrong."""
    return later.is_copy and names.is_same_series(start.name, later.name)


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
