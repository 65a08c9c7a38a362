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
    assert (overlaps(box), box.silver("f", "amount")) == ([], [(3,)])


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
            assert notice["text"].startswith(f"{fixed} seems to correct {late}, ")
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


def test_two_streams_are_released_once_and_for_as_long_as_both_come(box):
    box.contract("f", COLUMNS)

    def deliver(day, *streams):
        for stream in streams:
            box.deliver("f", f"api_v{stream}_2026-03-0{day}.csv", rows([10 * day + stream]))
        return overlaps(box)

    follow(box, *deliver(1, 1, 2), "release")
    assert deliver(2, 1, 2) == deliver(3, 1, 2) == deliver(4, 1) == []
    assert len(deliver(5, 1, 2)) == 1


def test_numbered_parts_of_a_final_export_correct_nothing(box):
    box.contract("f", COLUMNS)
    for part in (1, 2, 3):
        box.deliver("f", f"export_final_{part}.csv", rows([part]))
    assert overlaps(box) == []
