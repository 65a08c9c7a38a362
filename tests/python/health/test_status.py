"""`assay status`."""

import json

import pytest

from assay.core.errors import AssayError
from support.health import COLUMNS, status
from support.sandbox import column, json_lines


def test_an_orphan_is_traced_to_the_fault_behind_it(box):
    box.contract("a", COLUMNS)
    box.contract("b", [column("id", "integer"), column("a", "integer", references="a.id")])
    box.contract("c", [column("b", "integer", references="b.id")])
    box.deliver("a", "1.csv", "id,qty\n1,0\n2,1\n")
    box.deliver("b", "1.csv", "id,a\n1,1\n2,2\n3,9\n")
    box.deliver("c", "1.csv", "b\n1\n1\n1\n2\n3\n3\n8\n")
    [reason] = status(box.build())["c"]["reasons"]
    assert (reason["count"], reason["causes"]) == (
        6,
        [
            {
                "count": 3,
                "text": "3 records refer to an id whose record in b refers to an id whose record in a is quarantined: qty must be at least 1",
            },
            {
                "count": 2,
                "text": "2 records refer to an id whose record in b refers to an id that a has never delivered",
            },
            {"count": 1, "text": "1 record refers to an id that b has never delivered"},
        ],
    )


@pytest.mark.slow
def test_columns_may_have_the_names_that_the_measuring_uses(box):
    names = ["n", "value", "fault", "fates", "rule", "field", "version", "sequence", "known", "it"]
    columns = [column(name, "integer", minimum=1) for name in names]
    box.contract("p", columns)
    box.contract("f", [*columns, column("p", "integer", references="p.value")])
    box.deliver("p", "1.csv", "n,value\n0,1\n")
    box.deliver("f", "1.csv", "p,fates\n1,2\n")
    assert "n must be at least 1" in status(box.build())["f"]["reasons"][0]["causes"][0]["text"]
    assert '"","","","2",' in box.save_fates("f").assay("rejects", "f").output


def test_no_private_value_gets_out_by_way_of_another_column(box):
    long = "r" * 90
    box.contract("p", [column("email", "varchar", pii=True)])
    columns = [column(long, "varchar", references="p.email"), column("n", "integer")]
    box.contract("f", columns)
    box.deliver("f", "1.csv", f'{long},n,hidden@example.com\nhidden,1,\n,"x\nhidden",\n,1,a\n')
    box.deliver("f", "2.jsonl", json_lines({"n": {"ssn": "hidden"}}))
    found = status(box.build())["f"]["reasons"]
    assert (len(found), "hidden" in json.dumps(found)) == (3, False)


@pytest.mark.slow
def test_a_repeat_of_what_was_never_accepted_is_not_fresh_and_a_refusal_can_come_back(box):
    daily = {"warn_after": {"count": 1, "period": "day"}}
    box.contract("f", COLUMNS, volume={"min_rows": 2}, freshness=daily)
    for name in ("1.csv", "2.csv", "3.pdf"):
        box.deliver("f", name, "id\n1\n" + "x" * ("pdf" in name))
    box.build().decide("withdraw", "f", "1.csv").decide("withdraw", "f", "3.pdf")
    assert status(box.build())["f"]["state"] == "late"
    box.decide("release", "f", "3.pdf")
    assert "does not read .pdf" in status(box.build())["f"]["notices"][0]["text"]


DAILY = {"warn_after": {"count": 1, "period": "day"}}


@pytest.fixture
def daily(box):
    box.contract("f", COLUMNS, volume={"max_rows": 2}, freshness=DAILY)
    return box


@pytest.fixture
def fresh(daily):
    """With one delivery today, whose record is rejected."""
    daily.deliver("f", "1.csv", "id,qty\n1,0\n")
    return daily.build()


def state(box):
    found = status(box)
    return found["f"]["state"], found["needs_action"]


def test_it_exits_2_before_the_first_build(daily):
    assert daily.assay("status").code == 2


def test_a_feed_that_has_had_no_delivery_is_late(daily):
    assert state(daily.build()) == ("late", True)


def test_a_late_feed_is_on_time_once_a_file_has_landed(daily, days_ago):
    days_ago(2)
    daily.deliver("f", "1.csv", "id,qty\n1,0\n")
    assert state(daily.build()) == ("late", True)
    days_ago(0)
    daily.deliver("f", "2.csv", "id\n2\n")
    daily.assay("land")
    assert state(daily) == ("rejects", False)


def test_a_refused_file_needs_action_until_it_is_withdrawn(fresh):
    fresh.deliver("f", "3.pdf", "%PDF")
    fresh.assay("land")
    assert state(fresh) == ("refused", True)
    assert state(fresh.decide("withdraw", "f", "3.pdf").build()) == ("rejects", False)


def test_a_held_file_needs_action_until_it_is_released(fresh):
    fresh.deliver("f", "4 x.csv", "id\n4\n5\n6\n")
    assert state(fresh.build()) == ("held", True)
    assert "assay release f '4 x.csv' --reason" in fresh.assay("status").output
    fresh.decide("release", "f", "4 x.csv")
    assert state(fresh) == ("rejects", False)


def test_a_build_that_was_killed_is_a_failure_until_the_next(fresh):
    assert not status(fresh)["needs_action"]
    fresh._land()
    assert status(fresh)["build"]["is_running"]
    fresh._build._running.release()
    assert "did not finish" in fresh.assay("status").output
    assert status(fresh)["needs_action"]
    assert not status(fresh.build())["needs_action"]


def test_a_build_that_could_not_start_is_a_failure(fresh):
    next(fresh.project.bronze.rglob("*.parquet")).unlink()
    with pytest.raises(AssayError):
        fresh.build()
    assert "is missing" in status(fresh)["notices"][0]["text"]


@pytest.mark.parametrize(
    ("files", "is_mixed"),
    [
        (["1,2,3\n1,2,3,4\n", "1,2,3\n"], False),
        (['1,2,3\n"1"x,2\n'], True),
        (["1,2,3\n", '"1"x,2\n'], True),
    ],
)
def test_one_cause_is_not_given_for_all_malformed_records(box, files, is_mixed):
    box.contract("a", COLUMNS)
    for at, rows in enumerate(files):
        box.deliver("a", f"{at}.csv", f"id,qty\n{at},1\n{rows}")
    [reason] = status(box.build())["a"]["reasons"]
    assert reason["message"].count("some have another cause") == is_mixed
