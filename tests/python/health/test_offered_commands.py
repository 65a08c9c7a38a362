"""A notice's command means its own delivery, though the file's name may mean another by then."""

import pytest

from support.health import status
from support.overlaps import COLUMNS, follow, rows


def notices(box):
    return status(box.build())["f"]["notices"]


def test_the_command_offered_for_an_earlier_version_leaves_the_last_one_held(box):
    box.contract("f", COLUMNS, resent="append", volume={"max_rows": 5})
    for ids in (range(10, 16), range(20, 27)):
        box.deliver("f", "today.csv", rows(ids))
        box.build()
    first, _ = status(box)["f"]["notices"]
    follow(box, first, "release")
    assert len(box.build().silver("f")) == 6


def test_a_held_tail_is_withdrawn_by_itself(box):
    box.contract("f", COLUMNS, key=["id"], max_invalid_percent=10)
    box.deliver("f", "a.csv", rows(range(5)))
    box.build().deliver("f", "a.csv", rows(range(7), of_5="x", of_6="y"))
    [notice] = [one for one in notices(box) if one["needs_action"]]
    assert "`assay withdraw` with `--sequence 2` takes it out" in notice["next_step"]
    box.decide("withdraw", "f", "a.csv", "--sequence", "2")
    assert (notices(box), len(box.silver("f"))) == ([], 5)


@pytest.mark.parametrize(
    ("terms", "ids", "is_told"),
    [
        ({"key": ["id"]}, [3, 4, 5], True),
        ({"resent": "append"}, [3, 4, 5], True),
        ({"key": ["id"]}, [3, 2, 1], False),
        ({"resent": "replace"}, [3, 4, 5], False),
    ],
)
def test_a_hold_is_pointed_out_when_the_next_file_of_its_name_lacks_its_records(
    box, terms, ids, is_told
):
    box.contract("f", COLUMNS, volume={"min_rows": 3}, **terms)
    box.deliver("f", "a.csv", rows([1, 2]))
    box.build().deliver("f", "a.csv", rows(ids))
    found = notices(box)
    told = "An earlier a.csv is still held, with 2 records that the later one did not bring."
    assert [notice["text"] for notice in found] == [told] * is_told
    for notice in found:
        follow(box, notice, "release")
        assert (notices(box), len(box.silver("f"))) == ([], 5)
