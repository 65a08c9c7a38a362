"""Deliveries of valid records that double, set back, drop or wipe out earlier ones."""

import shutil

import pytest

from assay.bronze.names import day_in, month_in
from assay.health.overlaps.feed import Feed
from support.overlaps import COLUMNS, follow, overlaps, rows
from support.sandbox import column


def test_a_file_that_is_sent_again_in_another_form_is_pointed_out_until_it_is_settled(box):
    box.contract("f", COLUMNS)
    box.deliver("f", "march.csv", rows(range(5)))
    box.deliver("f", "april.csv", rows(range(3, 12)))
    assert overlaps(box) == []
    box.deliver("f", "march (1).csv", rows(range(5), of_0=9).replace("\n", "\r\n"))
    [notice] = overlaps(box)
    assert notice["text"] == (
        "march (1).csv has 4 of its 5 records in common with march.csv, so silver has them twice."
    )
    assert overlaps(box) == [notice]

    follow(box, notice, "withdraw")
    assert (overlaps(box), len(box.silver("f"))) == ([], 14)
    box.decide("release", "f", "march.csv")
    follow(box, *overlaps(box), "release")
    assert (overlaps(box), len(box.silver("f"))) == ([], 19)


def test_a_correction_after_a_dated_backup_is_pointed_out(box):
    box.contract("f", COLUMNS, resent="replace")
    file = box.deliver("f", "costs.csv", rows(range(5)))
    box.build()
    shutil.copy(file, file.with_name("costs_2026-03-05.csv"))
    box.deliver("f", "costs.csv", rows(range(5), of_1=9))
    follow(box, *overlaps(box), "withdraw")
    assert overlaps(box) == []
    assert box.silver("f", "id, amount") == [(0, 0), (1, 9), (2, 2), (3, 3), (4, 4)]


def test_a_large_file_that_repeats_many_is_found_by_a_sample(box):
    box.contract("f", COLUMNS)
    for day in range(5):
        box.deliver("f", f"day_{day}.csv", rows(range(day * 400, day * 400 + 400)))
    box.deliver("f", "week.csv", rows(range(2000)))
    [notice] = overlaps(box)
    assert "week.csv has about 100% of its records in common with day_" in notice["text"]


def test_whole_tables_in_a_feed_of_changes_are_told_to_be_snapshots(box):
    box.contract("f", COLUMNS)
    for day in range(3):
        box.deliver("f", f"{day}.csv", rows(range(10 + day)))
    assert "`delivery: snapshot`" in overlaps(box)[0]["next_step"]
    box.contract("f", COLUMNS, drift="off")
    assert overlaps(box) == []


def test_values_that_recur_by_nature_are_not_doubled(box):
    box.contract("f", COLUMNS)
    for day in range(3):
        box.deliver("f", f"{day}.csv", rows(n % 5 for n in range(20 + day)))
    assert overlaps(box) == []


def test_a_hold_that_the_contract_lifts_is_compared_then(box):
    box.contract("f", COLUMNS)
    for amount in (1, 9):
        box.deliver("f", "a.csv", rows(range(5), of_1=amount))
        assert overlaps(box) == []
    box.contract("f", COLUMNS, resent="append")
    assert len(overlaps(box)) == 1
    box.contract("f", COLUMNS, resent="replace")
    assert overlaps(box) == []


def test_a_sound_delivery_is_compared_once(box, monkeypatch):
    asked, ask = [], Feed.ask
    monkeypatch.setattr(Feed, "ask", lambda *given: asked.append(given[2]) or ask(*given))
    box.contract("f", COLUMNS)
    for day in range(3):
        box.deliver("f", f"{day}.csv", rows(range(5 * day, 5 * day + 5)))
        box.build().build()
    assert asked == [[(2, 1)], [(3, 1)]]


@pytest.mark.parametrize(("count", "is_told"), [(9, True), (10, False)])
def test_a_rewrite_that_replaces_a_file_with_less_than_half_is_pointed_out(box, count, is_told):
    box.contract("f", COLUMNS, resent="replace")
    for size in (20, count):
        box.deliver("f", "a.csv", rows(range(size)))
        box.build()
    told = [notice["text"] for notice in overlaps(box)]
    assert told == ["a.csv was rewritten, and replaced 20 records with 9."] * is_told
    box.deliver("f", "a.csv", rows(range(21)))
    assert overlaps(box) == []


def test_an_older_file_that_sets_values_back_is_pointed_out_until_newer_ones_come(box):
    box.contract("f", COLUMNS, key=["id"])
    box.deliver("f", "2026-03-03.csv", rows([1, 2, 3], of_1=30))
    box.build().deliver("f", "2026-03-01.csv", rows([2, 4]))
    assert overlaps(box) == []
    box.deliver("f", "2026-03-02.csv", rows([1, 3], of_1=20))
    [notice] = overlaps(box)
    assert notice["text"] == (
        "2026-03-02.csv came after 2026-03-03.csv, so silver has gone back to its values for 1 key."
    )
    box.deliver("f", "2026-03-04.csv", rows([1], of_1=40))
    assert overlaps(box) == []


def test_a_column_from_the_name_lets_the_newer_file_win(box):
    day = column("day", "date", expression="left(_delivery, 10)")
    box.contract("f", [*COLUMNS, day], key=["id"], latest_by="day")
    for name, amount in [("2026-03-03.csv", 30), ("2026-03-02.csv", 20)]:
        box.deliver("f", name, rows([1], of_1=amount))
        assert (overlaps(box), box.silver("f", "amount")) == ([], [(30,)])


def test_a_key_that_a_corrected_file_has_dropped_is_pointed_out(box):
    box.contract("f", COLUMNS, key=["id"])
    box.deliver("f", "2026-03-01.csv", rows([1, 22, 3]))
    box.build().deliver("f", "2026-03-01.csv", rows([1, 2, 3]))
    [notice] = overlaps(box)
    assert "was rewritten without 1 key that it had, which silver keeps" in notice["text"]
    follow(box, notice, "withdraw")
    assert (overlaps(box), box.silver("f", "id")) == ([], [(1,), (2,), (3,)])


@pytest.mark.parametrize(("name", "ids"), [("changes.csv", [1, 2, 4]), ("2026-03-01.csv", [2])])
def test_the_next_batch_or_a_few_fixed_rows_under_a_known_name_drop_nothing(box, name, ids):
    box.contract("f", COLUMNS, key=["id"])
    box.deliver("f", name, rows([1, 2, 3]))
    box.build().deliver("f", name, rows(ids, of_2=9))
    assert overlaps(box) == []


def test_a_release_from_a_hold_does_not_settle_an_overlap_that_no_one_has_seen(box):
    box.contract("f", COLUMNS, volume={"max_rows": 10})
    box.deliver("f", "a.csv", rows(range(8)))
    box.deliver("f", "b.csv", rows(range(12)))
    box.deliver("f", "c.csv", rows(range(8)))
    box.build().decide("release", "f", "b.csv").decide("release", "f", "c.csv")
    [notice] = overlaps(box)
    assert notice["text"].startswith("b.csv has 8 of its 12 records")
    follow(box, notice, "release")
    assert overlaps(box) == []


def test_a_file_that_stays_short_is_pointed_out_until_it_is_released(box):
    box.contract("f", COLUMNS, resent="replace")
    for size, amount in [(20, 1), (4, 2), (4, 3)]:
        box.build().deliver("f", "a.csv", rows(range(size), of_1=amount))
    follow(box, *overlaps(box), "release")
    box.deliver("f", "a.csv", rows(range(4), of_1=4))
    assert overlaps(box) == []


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ([("2026-03-01", 1), ("2026-03-03", 1), ("2026-03-02", 2)], 1),
        ([("2026-03-01T1200", 1), ("2026-03-01T0800", 2)], 1),
        ([("2026-04", 1), ("2026-03", 2)], 1),
        ([("2026-03", 1), ("2026-03-15", 2)], 0),
        ([("o_20260302_200130", 1), ("o_20260303_200105", 2)], 0),
    ],
)
def test_which_file_is_the_older(box, files, count):
    box.contract("f", COLUMNS, key=["id"])
    for name, amount in files:
        box.deliver("f", f"{name}.csv", rows([1], of_1=amount))
        found = overlaps(box)
    assert len(found) == count


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("eu_2026-03-01.csv", 20260301000000),
        ("dt=2026-03-01/part-00000.csv", 20260301000000),
        ("year=2026/month=3/day=1/a.csv", 20260301000000),
        ("2026/03/01/a.csv", 20260301000000),
        ("20260301120005.csv", 20260301120005),
        ("o_20260301_200004.csv", 20260301200004),
        ("2026-03-01T08:30:00Z.csv", 20260301083000),
        ("2026-03-01_1234abcd.csv", 20260301000000),
        ("2026-03-01_to_2026-03-31.csv", 20260301000000),
        ("2026-03.csv", 202603),
        ("20-12-2026.csv", None),
        ("20122026.csv", None),
        ("batch_120260301.csv", None),
    ],
)
def test_only_a_date_that_starts_with_its_year_is_read_from_a_name(name, date):
    assert (day_in(name) or month_in(name)) == date
