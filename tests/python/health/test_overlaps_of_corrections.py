"""Corrections that come under another name."""

import pytest

from support.overlaps import COLUMNS, follow, overlaps, rows, texts

KEYED = {"key": ["id"]}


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


@pytest.mark.parametrize("delivery", ["changes", "snapshot"])
def test_of_the_revisions_that_come_together_the_last_wins(box, delivery):
    box.contract("f", COLUMNS, delivery=delivery, **KEYED)
    for amount, name in enumerate(["plan", "plan-amended", "plan_v2", "final/plan"]):
        box.deliver("f", f"{name}.csv", rows([1], of_1=amount))
    assert box.build().silver("f", "amount") == [(3,)]


@pytest.mark.parametrize("terms", [{}, KEYED])
@pytest.mark.parametrize(
    "names",
    [["a_v3.csv", "a_v2.csv"], ["a.csv", "corrected/a.csv", "a.csv"]],
    ids=["late", "saved"],
)
def test_an_earlier_revision_that_comes_last_is_the_one_to_withdraw(box, terms, names):
    box.contract("f", COLUMNS, **(terms or {"resent": "replace"}))
    *_, fixed, late = names
    for at, name in enumerate(names):
        ids = [1, 2, 3, 4][:: -1 if at else 1]
        box.build().deliver("f", name, rows(ids, of_1=9 if name == fixed else 1))
    for _ in names:
        for notice in overlaps(box):
            assert fixed in notice["text"]
            assert f"withdraw f {late}" in notice["next_step"]
            follow(box, notice, "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(2,), (3,), (4,), (9,)])


def test_a_name_that_is_in_use_again_after_its_correction_is_released_once(box):
    box.contract("f", COLUMNS, **KEYED)
    for amount, name in enumerate(["a-fixed.csv", "a.csv"]):
        box.build().deliver("f", name, rows([1], of_1=amount))
    follow(box, *overlaps(box), "release")
    box.deliver("f", "a.csv", rows([1], of_1=7))
    assert overlaps(box) == []


def test_a_few_fixed_rows_that_their_original_undid_are_to_be_sent_again(box):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "march-fixed.csv", rows([1], of_1=9))
    box.build().deliver("f", "march.csv", rows([1, 2, 3]))
    [notice] = overlaps(box)
    assert "assay withdraw" not in notice["next_step"]
    box.deliver("f", "march-fixed2.csv", rows([1], of_1=9))
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(2,), (3,), (9,)])


def test_a_correction_that_latest_by_overrules_is_pointed_out(box):
    box.contract("f", COLUMNS, latest_by="amount", **KEYED)
    box.deliver("f", "march.csv", rows([1, 2], of_1=100))
    box.deliver("f", "march-fixed.csv", rows([1, 2], of_2=20))
    [notice] = overlaps(box)
    assert notice["text"].endswith("yet by amount silver has the values of that for 1 key.")
    follow(box, notice, "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(1,), (20,)])


def test_a_small_revision_does_not_hide_the_keys_that_an_earlier_one_lacks(box):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "march.csv", rows([1, 2, 3, 4]))
    box.deliver("f", "march_v2.csv", rows([1, 2, 3]))
    told = texts(box)
    box.deliver("f", "march_v3.csv", rows([1], of_1=9))
    assert texts(box) == told != []


def test_rejected_records_may_be_fixed_in_batches_but_only_once(box):
    box.contract("f", COLUMNS)
    box.deliver("f", "march.csv", rows([1, 2, 3], of_1="x", of_2="y"))
    box.deliver("f", "march-fix1.csv", rows([1]))
    box.deliver("f", "march-fix2.csv", rows([2]))
    assert overlaps(box) == []
    box.deliver("f", "march-fix3.csv", rows([2], of_2=9))
    assert len(overlaps(box)) == 1


def test_two_streams_are_released_twice_and_for_as_long_as_both_come(box):
    box.contract("f", COLUMNS)

    def deliver(day, *streams):
        for stream in streams:
            box.deliver("f", f"api_v{stream}_2026-03-0{day}.csv", rows([10 * day + stream]))
        return overlaps(box)

    for day in (1, 2):
        [notice] = deliver(day, 1, 2)
        assert ("so are the next such pairs" in notice["next_step"]) == (day == 2)
        follow(box, notice, "release")
    assert deliver(3, 1, 2) == deliver(4, 1, 2) == deliver(5, 1) == []
    assert len(deliver(6, 1, 2)) == 1


@pytest.mark.parametrize(
    "names", [("a_corrected", "a_revised"), ("a_fix1", "a_fix2"), ("a_v2", "a_v2.1"), ("a_v1", "a")]
)
def test_the_next_correction_is_pointed_out_too(box, names):
    box.contract("f", COLUMNS)
    for amount, name in enumerate(names):
        box.build().deliver("f", f"{name}.csv", rows([1], of_1=amount))
    [notice] = overlaps(box)
    assert notice["text"].startswith(f"{names[1]}.csv seems to correct {names[0]}.csv")


@pytest.mark.parametrize("terms", [KEYED, {"delivery": "snapshot", **KEYED}])
def test_where_names_leave_the_order_open_the_guess_is_pointed_out(box, terms):
    box.contract("f", COLUMNS, **terms)
    for amount, name in enumerate(["a_draft", "a_v1", "a_v2", "a"], -1):
        box.deliver("f", f"{name}.csv", rows([1], of_1=amount))
    [notice] = overlaps(box)
    assert notice["text"].startswith("a.csv and a_v2.csv seem to be revisions of one file, and ")
    assert "If it is the newer: assay withdraw f a_v2.csv" in notice["next_step"]
    box.decide("withdraw", "f", "a_v2.csv")
    assert box.build().silver("f", "amount") == [(2,)]


def test_revisions_in_an_archive_come_before_the_one_at_hand(box):
    box.contract("f", COLUMNS, **KEYED)
    for amount, name in enumerate(["archive/a_v1", "archive/a_v2", "a"]):
        box.deliver("f", f"{name}.csv", rows([1], of_1=amount))
    assert box.build().silver("f", "amount") == [(2,)]


def test_a_correction_that_is_moved_over_its_original_is_not_the_one_withdrawn(box):
    box.contract("f", COLUMNS, resent="replace")
    original = box.deliver("f", "a.csv", rows([1]))
    fixed = box.build().deliver("f", "a-fixed.csv", rows([1], of_1=8))
    box.build()
    fixed.replace(original)
    box.build().deliver("f", "a.csv", rows([1], of_1=9))
    follow(box, *overlaps(box), "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(9,)])


@pytest.mark.parametrize("name", ["s_corrected_2026-03-01.csv", "corrected/s_2026-03-01.csv"])
def test_the_correction_of_an_old_snapshot_is_late_and_the_next_one_is_not(box, name):
    box.contract("f", COLUMNS, delivery="snapshot", **KEYED)
    for day in (1, 2):
        box.deliver("f", f"s_2026-03-0{day}.csv", rows([1], of_1=day))
    box.build().deliver("f", name, rows([1], of_1=9))
    assert box.build().silver("f", "amount") == [(2,)]
    box.deliver("f", "s_2026-03-03.csv", rows([1], of_1=3))
    assert box.build().silver("f", "amount") == [(3,)]


def test_an_old_snapshot_under_any_other_name_is_pointed_out(box):
    box.contract("f", COLUMNS, delivery="snapshot", **KEYED)
    box.deliver("f", "s_2026-03-02.csv", rows([1], of_1=2))
    box.deliver("f", "s_redo_2026-03-01.csv", rows([1]))
    follow(box, *overlaps(box), "withdraw")
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(2,)])


def test_a_second_batch_of_fixed_rows_does_not_replace_the_first(box):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "a.csv", rows(range(9)))
    box.deliver("f", "a_fixed.csv", rows([1], of_1=10))
    box.deliver("f", "a_fixed2.csv", rows([2], of_2=20))
    assert overlaps(box) == []


def test_a_revision_that_goes_back_to_the_original_is_no_repeat(box):
    box.contract("f", COLUMNS, latest_by="note", **KEYED)
    for name, amount in [("a", 1), ("a_v2", 9), ("a_v3", 1)]:
        box.deliver("f", f"{name}.csv", rows([1], of_1=amount))
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(1,)])


@pytest.mark.parametrize("word", ["final", "updated"])
def test_numbered_batches_correct_nothing(box, word):
    box.contract("f", COLUMNS)
    for part in (1, 2, 3):
        box.deliver("f", f"export_{word}_{part}.csv", rows([part]))
    assert overlaps(box) == []


def test_a_name_that_takes_over_for_batch_after_batch_is_released_once(box):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "a.csv", rows([1]))
    box.deliver("f", "a_v2.csv", rows([2]))
    follow(box, *overlaps(box), "release")
    box.deliver("f", "a_v2.csv", rows([3]))
    assert overlaps(box) == []


def test_an_archived_batch_is_no_revision_of_the_next(box):
    box.contract("f", COLUMNS, **KEYED)
    box.deliver("f", "archive/updated_a.csv", rows([1]))
    box.deliver("f", "updated_a.csv", rows([2]))
    assert overlaps(box) == []


def test_two_series_of_snapshots_go_by_date_when_one_misses_a_day(box):
    box.contract("f", COLUMNS, delivery="snapshot", **KEYED)
    for day, versions in [(1, "12"), (2, "2"), (3, "12")]:
        for version in versions:
            box.deliver("f", f"s_v{version}_2026-03-0{day}.csv", rows([1], of_1=f"{day}{version}"))
        assert (overlaps(box), box.silver("f", "amount")) == ([], [(10 * day + 2,)])
