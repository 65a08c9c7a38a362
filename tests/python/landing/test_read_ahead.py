"""Reading the next files on other threads changes nothing of what lands."""

import threading
import time
from contextlib import nullcontext

import openpyxl
import pyarrow as pa
import pytest

from assay.contracts.loader import read_contracts
from assay.landing import read_ahead
from assay.landing.arrivals import Arrival
from assay.landing.contents import stamps
from assay.landing.read_ahead import ReadAhead
from assay.landing.readers.reading import Reading
from support.sandbox import column, json_lines


@pytest.fixture
def taken(box, monkeypatch):
    """The names of the files that landed from what was read ahead."""
    names, take = [], ReadAhead.take

    def spy(ahead, arrival, seen):
        reading = take(ahead, arrival, seen)
        names.extend([arrival.name] if reading else [])
        return reading

    monkeypatch.setattr(read_ahead, "_LEAST_BYTES", 0)
    monkeypatch.setattr(ReadAhead, "take", spy)
    box.contract("f", [column("id", "integer"), column("amount", "integer")], key=["id"])
    return names


def test_files_land_in_order_and_one_with_an_obstacle_is_read_again(box, taken):
    for day in range(1, 7):
        box.deliver("f", f"{day}.csv", f"id,amount\n1,{day}\n")
    box.deliver("f", "7.jsonl", json_lines({"id": 2, "amount": 5, "extra": 1}, "{"))
    box.deliver("f", "8.csv", "id,amount\n3,10\n4,20\n5,40\nTotal,70\n")
    box.deliver("f", "9.json", '[{"id": 6, "amount": 1},')

    box.build()

    assert taken == [*(f"{day}.csv" for day in range(1, 7)), "7.jsonl"]
    assert box.silver("f", "id, amount") == [(1, 6), (3, 10), (4, 20), (5, 40)]
    assert box.faults("f") == [
        ("7.jsonl", 1, "unknown_field", "extra"),
        ("7.jsonl", 2, "malformed", None),
        ("8.csv", 5, "total_row", None),
    ]
    assert "does not end" in box.reason("9.json")


def test_a_file_that_unpacks_to_too_much_is_not_held_in_memory(box, taken, monkeypatch):
    monkeypatch.setattr(read_ahead, "_MOST_BYTES", 100)
    box.deliver("f", "1.csv", "id,amount\n" + "".join(f"{n},1\n" for n in range(15)))

    assert (len(box.build().silver("f")), taken) == (15, [])


@pytest.mark.parametrize("changes", [False, True])
def test_a_reading_is_used_only_if_the_file_is_as_it_was(box, taken, changes):
    box.deliver("f", "1.csv", "id,amount\n1,1\n")
    arrival = Arrival(box.project.landing / "f/1.csv", "f/1.csv", "1.csv")
    ahead = ReadAhead(*read_contracts(box.project))
    for turn in ahead.through([arrival], lambda _: True):
        ahead._waiting[0].result.result()
        if changes:
            box.deliver("f", "1.csv", "id,amount\n1,22\n")
        assert (ahead.take(turn, stamps(turn)) is None) == changes


def test_a_moved_file_and_a_workbook_are_not_read_ahead(box, taken, monkeypatch):
    read, names = read_ahead.read_arrival, []
    monkeypatch.setattr(
        read_ahead, "read_arrival", lambda one, *rest: names.append(one.name) or read(one, *rest)
    )
    box.deliver("f", "1.csv", "id,amount\n1,1\n")
    box.build()
    folder = box.project.landing / "f"
    (folder / "archive").mkdir()
    (folder / "1.csv").rename(folder / "archive/1.csv")
    book = openpyxl.Workbook()
    for row in [("id", "amount"), (2, 2)]:
        book.active.append(row)
    book.save(folder / "2.xlsx")

    assert box.build().silver("f", "id") == [(1,), (2,)]
    assert names == ["1.csv"]


def test_a_landing_that_is_cut_short_does_not_wait_for_the_ends_of_the_files(
    box, taken, monkeypatch
):
    has_begun, ends = threading.Event(), []

    def batches():
        has_begun.set()
        for _ in range(2000):
            time.sleep(0.01)
            yield pa.table({})
        ends.append("reached")

    monkeypatch.setattr(read_ahead, "read_arrival", lambda *_: nullcontext(Reading(batches(), {})))
    box.deliver("f", "1.csv", "id,amount\n1,1\n")
    arrival = Arrival(box.project.landing / "f/1.csv", "f/1.csv", "1.csv")
    turns = ReadAhead(*read_contracts(box.project)).through([arrival], lambda _: True)
    next(turns)
    assert has_begun.wait(30)

    turns.close()

    assert ends == []
