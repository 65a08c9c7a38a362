"""Corrections under another name, older versions, and names that are used again."""

import os

import pytest

from assay.bronze.names import is_correction, uncorrected
from support.overlaps import COLUMNS, follow, overlaps, rows
from support.sandbox import column

KEYED = {"key": ["id"]}


def texts(box):
    return [notice["text"] for notice in overlaps(box)]


def days(month, *numbers):
    return "id,day\n" + "".join(f"{n},2026-{month:02}-{n:02}\n" for n in numbers)


def backdate(file):
    os.utime(file, (1e9, 1e9))


def test_a_correction_that_changes_every_record_is_pointed_out(box):
    box.contract("f", COLUMNS)
    box.deliver("f", "-march.csv", rows([1, 2]))
    box.deliver("f", "april-fixed.csv", rows([3, 4]))
    box.deliver("f", "march-fixed.csv", rows([1, 2], of_1=10, of_2=20))
    [notice] = overlaps(box)
    assert notice["text"] == (
        "march-fixed.csv seems to correct -march.csv, and silver has the records of both."
    )
    follow(box, notice, "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(3,), (4,), (10,), (20,)])


def test_a_correction_of_the_rejected_records_alone_is_none(box):
    box.contract("f", COLUMNS)
    box.deliver("f", "march.csv", rows([1, 2, 3], of_1="x", of_2="y"))
    box.deliver("f", "march-fixed.csv", rows([1, 2]))
    assert overlaps(box) == []


@pytest.mark.parametrize(("ids", "count"), [([11, 12, 3], 2), ([1, 2, 3], 0), ([1], 0)])
def test_the_keys_that_a_correction_lacks_are_pointed_out(box, ids, count):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "march.csv", rows([1, 2, 3]))
    box.deliver("f", "march_v2.csv", rows(ids, of_1=9))
    told = "march_v2.csv seems to correct march.csv, and lacks 2 keys of that, which silver keeps."
    assert texts(box) == [told] * bool(count)


def test_an_original_that_comes_after_its_correction_is_pointed_out(box):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "march-fixed.csv", rows([1, 2], of_1=9))
    box.build().deliver("f", "march.csv", rows([1, 2]))
    [notice] = overlaps(box)
    assert "which came after it, so silver has gone back to its values for 1 key" in notice["text"]
    follow(box, notice, "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(2,), (9,)])


@pytest.mark.parametrize(
    ("name", "original"),
    [
        ("March_FIXED.xlsx", "march.csv"),
        ("corrected/2026-03.csv.gz", "archive/2026-03.csv"),
        ("final 2026-03-01 (rev2).csv", "2026-03-01.csv"),
        ("costs_fix2.csv", "costs.csv"),
        ("costs.v2.csv", "costs.csv"),
        ("v2/costs.csv", None),
        ("prefix_costs.csv", None),
        ("fixtures.csv", None),
        ("costs_v2026.csv", None),
        ("costs (1).csv", None),
    ],
)
def test_which_names_are_those_of_corrections(name, original):
    assert is_correction(name) == bool(original)
    assert (uncorrected(name) == uncorrected(original or "costs.csv")) == bool(original)


@pytest.mark.parametrize("terms", [{"resent": "replace"}, KEYED, {"delivery": "snapshot", **KEYED}])
def test_a_version_that_is_put_back_from_a_backup_is_pointed_out(box, terms):
    box.contract("f", COLUMNS, **terms)
    for amount in (8, 9):
        box.deliver("f", "costs.csv", rows([1, 2], of_1=amount))
        assert overlaps(box) == []
    backdate(box.deliver("f", "costs.csv", rows([1, 2])))
    [notice] = overlaps(box)
    assert notice["text"].startswith("costs.csv was last written before its earlier version, and ")
    follow(box, notice, "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(2,), (9,)])


def test_an_older_version_that_changes_no_key_is_none(box):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "costs.csv", rows([1, 2]))
    backdate(box.build().deliver("f", "costs.csv", rows([2, 3])))
    assert overlaps(box) == []


def test_a_version_that_first_shows_up_in_an_archive_is_pointed_out(box):
    box.contract("f", COLUMNS, resent="replace")
    file = box.deliver("f", "costs.csv", rows([1, 2], of_1=9))
    archived = box.build().deliver("f", "archive/costs.csv", rows([1, 2]))
    [notice] = overlaps(box)
    assert notice["text"] == (
        "archive/costs.csv is in an archive, yet differs from costs.csv, and replaced its records."
    )
    follow(box, notice, "withdraw")
    file.replace(archived).write_text(rows([1, 2], of_1=8))
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(2,), (8,)])


def test_a_name_that_is_used_for_the_next_month_is_pointed_out_until_that_is_accepted(box):
    box.contract("f", [COLUMNS[0], column("day", "date")], resent="replace")
    for content in (days(3, 1, 2, 3), days(3, 3, 4)):
        box.deliver("f", "current.csv", content)
        assert overlaps(box) == []
    for content in (days(4, 1, 2), days(4, 2, 3)):
        box.deliver("f", "current.csv", content)
        [notice] = overlaps(box)
        assert notice["text"] == (
            "current.csv was rewritten, and replaced 2 records whose day is in another period."
        )
    follow(box, notice, "release")
    box.deliver("f", "current.csv", days(5, 1, 2))
    assert overlaps(box) == []


def test_the_time_of_an_export_is_no_period(box):
    box.contract("f", [COLUMNS[0], column("at", "timestamptz")], resent="replace")
    for day in (1, 2):
        lines = (f"{n},2026-03-0{day}T08:00:0{n}Z\n" for n in range(3))
        box.deliver("f", "stock.csv", "id,at\n" + "".join(lines))
        assert overlaps(box) == []


@pytest.mark.parametrize("terms", [{}, KEYED])
def test_a_withdrawn_file_that_is_only_saved_again_is_pointed_out(box, terms):
    box.contract("f", COLUMNS, **terms)
    box.deliver("f", "a.csv", rows([1, 2]))
    box.build().decide("withdraw", "f", "a.csv")
    box.deliver("f", "a.csv", rows([2, 1]).replace("\n", "\r\n"))
    [notice] = overlaps(box)
    assert "has the very records of its withdrawn version" in notice["text"]
    follow(box, notice, "withdraw")
    box.deliver("f", "a.csv", rows([1, 2], of_1=9))
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(2,), (9,)])


def test_the_offered_command_takes_out_every_piece_of_a_file_that_grew(box):
    box.contract("f", COLUMNS, **KEYED)
    for ids in ([1, 22], [1, 22, 3, 44], [1, 2, 3, 4]):
        box.build().deliver("f", "2026-03-01.csv", rows(ids))
    follow(box, *overlaps(box), "withdraw")
    assert (overlaps(box), box.silver("f", "id")) == ([], [(1,), (2,), (3,), (4,)])


def test_records_that_waited_for_their_parent_are_compared_when_it_comes(box):
    box.contract("parents", COLUMNS, **KEYED)
    box.contract("f", [column("id", "integer", references="parents.id"), *COLUMNS[1:]])
    box.deliver("f", "a.csv", rows(range(4)))
    box.deliver("f", "b.csv", rows(range(5)))
    assert overlaps(box) == []
    box.deliver("parents", "a.csv", rows(range(5)))
    assert texts(box) == [
        "b.csv has 4 of its 5 records in common with a.csv, so silver has them twice."
    ]
