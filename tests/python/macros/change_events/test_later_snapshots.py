"""A connector's second snapshot cannot say what was deleted before it."""

from support.change_events import ID, VALUE, cdc, event
from support.sandbox import json_lines


def at(second, op, lsn, id_, v="a"):
    position = {"lsn": lsn} if lsn else {}
    return event(op, lsn, {"id": id_, "v": v}, ts_ms=1000 * second, **position)


def status(box):
    return " ".join(box.build().assay("status").output.split())


def test_rows_that_it_has_not_read_are_counted_until_they_are_gone(box):
    first = [at(1, "r", 10, 1), at(2, "r", 10, 2), at(2, "r", 10, 3), at(5, "c", 20, 4)]
    cdc(box, [ID, VALUE], *first, at(6, "r", None, 1))
    assert "new snapshot" not in status(box)

    box.deliver("f", "b.jsonl", json_lines(at(90, "r", 70, 1), at(91, "r", 70, 2, "too long")))
    assert "a new snapshot in b.jsonl, and silver has 2 rows from before it" in status(box)

    box.deliver("f", "c.jsonl", json_lines(at(92, "r", 70, 4)))
    assert "silver has 1 row from before it" in status(box)
    assert any("1 row from before it" in line for line in box.said)

    box.deliver("f", "d.jsonl", json_lines(at(99, "d", 80, 3)))
    assert "new snapshot" not in status(box)


def test_reads_that_each_have_a_position_are_not_taken_for_many_snapshots(box):
    cdc(box, [ID, VALUE], *(at(id_, "r", 10 * id_, id_) for id_ in (1, 2, 3)))
    assert "new snapshot" not in status(box)
