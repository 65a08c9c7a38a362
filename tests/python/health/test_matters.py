"""What needs a person comes first, and nothing says that all is well over it."""

import pytest

from support.deliveries import deliver, season, with_history
from support.health import COLUMNS, status
from support.sandbox import with_feed


def marked(lines):
    return [line.split(":")[0] for line in lines if line[:2] in {"! ", "? "}]


def test_the_build_status_and_the_report_list_the_worst_first(box):
    deliver(with_history(box), 10, scale=100)
    box.contract("g", COLUMNS)
    box.deliver("g", "a.csv", "id,qty\n1,0\n2,1\n")
    box.contract("h", COLUMNS, volume={"min_rows": 2})
    box.deliver("h", "a.csv", "id,qty\n1,1\n")
    box.build().assay("report")
    lines = box.assay("status").output.splitlines()
    assert lines[0] == box.said[-5] == "Someone must act, worst first:"
    assert marked(lines) == marked(box.said) == ["! h", "? g", "? f"]
    page = (box.project.warehouse / "report.html").read_text().split("</header>")[0]
    assert sorted("fgh", key=lambda feed: page.index(f"#feed-{feed}")) == list("hgf")


def test_drift_changes_no_exit_code_and_is_never_called_well(box):
    with_history(box).build()
    assert "Nothing is urgent" in box.assay("status").output
    deliver(box, 10, scale=100)
    box.build().build().assay("report")
    result = box.assay("status")
    assert (result.code, result.output.splitlines()[0]) == (0, "Someone should look:")
    assert "Nothing is urgent" not in result.output
    assert "<h1>Someone should look</h1>" in (box.project.warehouse / "report.html").read_text()


@pytest.mark.slow
def test_drift_is_over_once_its_records_have_all_been_sent_again(box):
    deliver(with_history(box, key=["id"]), 10, scale=100)
    deliver(box, 11)
    assert status(box.build())["needs_look"]
    box.deliver("f", "fixed.csv", season(10))
    assert not status(box.build())["needs_look"]


@pytest.mark.slow
def test_one_delivery_with_a_mass_of_rejects_shows_in_a_large_feed_and_a_few_do_not(box):
    box.contract("f", COLUMNS)
    box.deliver("f", "a.csv", "id,qty\n" + "1,1\n" * 1000 + "1,0\n" * 12)
    assert not status(box.build())["needs_look"]
    box.deliver("f", "b.csv", "id,qty\n" + "1,0\n" * 12 + "1,1\n")
    [notice] = status(box.build())["f"]["notices"]
    assert notice["text"] == "b.csv has 12 unresolved rejects among 13 records."
    box.save_fates("f").decide("dismiss", "f", "b.csv")
    assert not status(box.build())["needs_look"]


@pytest.mark.slow
def test_an_emptied_mart_is_pointed_out_until_it_has_rows(empty):
    with_feed(empty).write("models/gold/ids.sql", "select id from {{ ref('silver_f') }}")
    empty.edit("dbt_project.yml", "enforced: true", "enforced: false")
    empty.edit("dbt_project.yml", """        - "{{ assay.enforce_contract() }}"\n""", "")
    assert "Someone" not in empty.build()
    empty.assay("withdraw", "f", "1.csv", "--reason", "a test")
    for _ in range(2):
        assert "? The mart ids had 2 rows, and is empty now." in empty.build()
    assert (status(empty)["needs_action"], status(empty)["needs_look"]) == (False, True)
    empty.assay("release", "f", "1.csv", "--reason", "a test")
    assert "Someone" not in empty.build()


@pytest.mark.parametrize(("last", "needs_look"), [("Total,70", False), ("x,1", True)])
def test_a_total_is_no_record_that_silver_lacks(box, last, needs_look):
    box.contract("f", COLUMNS)
    box.deliver("f", "a.csv", f"id,qty\n3,10\n4,20\n5,40\n{last}\n")
    assert status(box.build())["needs_look"] == needs_look


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1, 100])
def test_a_release_from_a_hold_accepts_no_drift_that_the_hold_did_not_name(box, scale):
    with_history(box, volume={"max_drop_percent": 50}).build()
    deliver(box, 10, rows=30, scale=scale)
    box.build().decide("release", "f", "010.csv").build()
    told = [notice["text"] for notice in status(box)["f"]["notices"]]
    assert ["100 times as much" in text for text in told] == [True] * (scale == 100)
    assert not status(box.decide("release", "f", "010.csv").build())["needs_look"]
