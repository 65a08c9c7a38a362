"""Older versions, withdrawn files that return, and names that are used again."""

import os

import pytest

from support.overlaps import COLUMNS, follow, overlaps, rows, texts
from support.sandbox import column

KEYED = {"key": ["id"]}


def days(month, *numbers):
    return "id,day\n" + "".join(f"{n},2026-{month:02}-{n:02}\n" for n in numbers)


def backdate(file):
    os.utime(file, (1e9, 1e9))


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
        assert notice["text"].endswith("replaced 2 records with 2 whose day is in another period.")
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


@pytest.mark.parametrize(
    ("first", "second", "is_told"),
    [
        (days(3, 1), days(3, 2), True),
        (days(3, *range(1, 21)), days(4, *range(1, 6)), True),
        (days(3, *range(1, 21)), days(4, *range(1, 21)) + "99,2026-03-19\n", True),
        (days(3, *range(1, 9)) + "99,2062-03-05\n", days(4, *range(1, 9)), True),
        (days(3, 1, 2), days(3, *range(1, 29)), False),
        (days(3, *range(1, 11)), days(3, *range(2, 12)), False),
    ],
    ids=["one day each", "short", "a late record", "a mistyped year", "grown", "moved a little"],
)
def test_which_rewrites_are_of_another_period(box, first, second, is_told):
    box.contract("f", [COLUMNS[0], column("day", "date")], resent="replace")
    box.deliver("f", "current.csv", first)
    box.build().deliver("f", "current.csv", second.replace("\n", "\r\n"))
    assert ["another period" in text for text in texts(box)] == [True] * is_told


@pytest.mark.parametrize("terms", [{"resent": "replace"}, KEYED, {"delivery": "snapshot", **KEYED}])
def test_a_file_that_returns_to_its_earlier_bytes_is_pointed_out(box, terms):
    box.contract("f", COLUMNS, **terms)
    for amount in (1, 9, 1):
        box.build().deliver("f", "costs.csv", rows([1, 2], of_1=amount))
    [notice] = overlaps(box)
    assert notice["text"].startswith("costs.csv has the bytes that it had before its last version")
    follow(box, notice, "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(2,), (9,)])


@pytest.mark.parametrize("is_tie", [True, False])
@pytest.mark.parametrize("older", ["2026-03-02.csv", "2026-03-01.csv"])
def test_an_older_file_that_wins_a_tie_of_latest_by_is_pointed_out(box, older, is_tie):
    box.contract("f", COLUMNS, latest_by="note", **KEYED)
    box.deliver("f", "2026-03-02.csv", rows([1, 2], of_1=9))
    content = rows([1, 2]) if is_tie else rows([1, 2]).replace(",x", ",y")
    backdate(box.build().deliver("f", older, content))
    assert [text.endswith("its values for 1 key.") for text in texts(box)] == [True] * is_tie


def test_an_older_version_that_lacks_keys_is_itself_offered_for_withdrawal(box):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "2026-03-01.csv", rows([1, 2, 3]))
    backdate(box.build().deliver("f", "2026-03-01.csv", rows([2, 1])))
    follow(box, *overlaps(box), "withdraw")
    assert (overlaps(box), box.silver("f", "id")) == ([], [(1,), (2,), (3,)])


@pytest.mark.parametrize("terms", [{}, {"delivery": "snapshot", **KEYED}])
def test_withdrawn_records_that_return_under_another_name_are_pointed_out(box, terms):
    box.contract("f", COLUMNS, **terms)
    box.deliver("f", "a.csv", rows([1, 2]))
    box.build().decide("withdraw", "f", "a.csv")
    box.deliver("f", "a (1).csv", rows([2, 1]))
    [notice] = overlaps(box)
    assert notice["text"].startswith("a (1).csv has the very records of the withdrawn a.csv")
    follow(box, notice, "withdraw")
    box.deliver("f", "a (2).csv", rows([1, 2], of_1=9))
    assert overlaps(box) == []


def test_a_file_may_be_withdrawn_in_favour_of_its_twin(box):
    box.contract("f", COLUMNS)
    box.deliver("f", "a.csv", rows([1, 2, 3]))
    box.deliver("f", "b.csv", rows([3, 2, 1]))
    follow(box, *overlaps(box), "withdraw")
    assert (overlaps(box), len(box.silver("f"))) == ([], 3)


@pytest.mark.parametrize(("dates", "is_told"), [((1, 5), False), ((1, 1), True)])
def test_a_single_day_is_a_period_only_where_no_column_spans_one(box, dates, is_told):
    box.contract("f", [column("day", "date"), column("at", "timestamp")], resent="replace")
    for export in (1, 2):
        lines = (f"2026-03-0{day},2026-04-0{export} 00:00:00\n" for day in dates)
        box.build().deliver("f", "a.csv", "day,at\n" + "".join(lines))
    assert len(overlaps(box)) == is_told


def test_a_withdrawn_snapshot_that_returns_after_another_is_pointed_out(box):
    box.contract("f", COLUMNS, delivery="snapshot", **KEYED)
    box.deliver("f", "a.csv", rows([1], of_1=9))
    box.build().decide("withdraw", "f", "a.csv").deliver("f", "a.csv", rows([1]))
    box.build().deliver("f", "a.csv", rows([1], of_1=9))
    follow(box, *overlaps(box), "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(1,)])
