"""Files over time: known, repeated, grown and rewritten ones, holds, and operators' decisions."""

import shutil
import time
from pathlib import Path

from support.sandbox import column, json_lines

ID, VALUE, AT = column("id", "integer"), column("v", "varchar(1)"), column("t", "integer")


def ids(*numbers):
    return "id\n" + "".join(f"{number}\n" for number in numbers)


def test_a_build_reads_and_judges_only_what_is_new(box, monkeypatch):
    box.contract("f", [ID])
    known = box.deliver("f", "1.csv", ids(1))
    time.sleep(0.1)  # The checksum of a file that was written this instant is not remembered.
    assert box.build().judged == {"f": "create"}
    assert box.build().judged == {"f": "select"}

    opened = []
    real_open = Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, *a, **k: opened.append(path) or real_open(path, *a, **k)
    )
    new = box.deliver("f", "2.csv", ids(2))
    assert box.build().judged == {"f": "insert"}
    assert new in opened
    assert known not in opened
    assert box.silver("f") == [(1,), (2,)]


def test_a_repeated_file_is_logged_and_landed_only_if_released(box):
    box.contract("f", [ID])
    box.deliver("f", "a.csv", ids(1))
    box.deliver("f", "b.csv", ids(2))
    box.deliver("f", "c.csv", ids(1))
    assert box.build().statuses("f") == [
        ("a.csv", "accepted"),
        ("b.csv", "accepted"),
        ("c.csv", "repeat"),
    ]
    assert box.reason("c.csv") == "the same bytes as a.csv"

    assert box.decide("release", "f", "c.csv").build().silver("f") == [(1,), (1,), (2,)]
    assert box.build().ledger("f") == {"landed": 3, "current": 3}


def test_where_arrival_decides_a_b_a_ends_at_a(box):
    box.contract("f", [ID, VALUE], key=["id"])
    for name, value in zip("1234", "abaa", strict=True):
        box.deliver("f", f"{name}.csv", f"id,v\n1,{value}\n")
    assert box.build().silver("f") == [(1, "a")]
    assert [status for _, status in box.statuses("f")] == ["accepted"] * 3 + ["repeat"]


def test_only_the_tail_of_a_grown_file_lands(box):
    box.contract("f", [ID], volume={"min_rows": 3})
    box.deliver("f", "a.csv", ids(1, "1,2"))
    box.deliver("f", "b.jsonl", json_lines({"id": 5}, {"id": 6}, {"id": 7}).strip())
    assert box.build().statuses("f") == [("a.csv", "held"), ("b.jsonl", "accepted")]
    box.deliver("f", "a.csv", ids(1, "1,2", 1))
    box.deliver("f", "b.jsonl", json_lines({"id": 5}, {"id": 6}, {"id": 7}, {"id": 8}))

    assert box.build().silver("f", "id, _line") == [(1, 2), (1, 4), (5, 1), (6, 2), (7, 3), (8, 4)]
    assert box.rows("select extent, rows_landed from audit.deliveries")[2:] == [("tail", 1)] * 2
    assert box.decide("withdraw", "f", "b.jsonl").build().ledger("f")["withdrawn"] == 4


def test_growth_that_finishes_a_record_is_a_rewrite(box):
    box.contract("f", [ID, column("n", "varchar")], resent="replace")
    box.deliver("f", "a.csv", "id,n\n1,he")
    box.deliver("f", "b.csv", 'id,n\n2,"x\n')
    box.build()
    box.deliver("f", "a.csv", "id,n\n1,hello\n")
    box.deliver("f", "b.csv", 'id,n\n2,"x\ny"\n3,z\n')
    assert box.build().silver("f") == [(1, "hello"), (2, "x\ny"), (3, "z")]


def test_a_rewritten_file_in_a_keyless_feed_is_held_until_resent_says_what_it_means(box):
    box.contract("f", [ID])
    box.deliver("f", "a.csv", ids(1, "x"))
    box.build()
    box.deliver("f", "a.csv", ids(2))
    assert box.build().silver("f") == [(1,)]
    assert "`resent: replace` or `resent: append`" in box.reason("a.csv")

    box.contract("f", [ID], resent="append")
    assert box.build().silver("f") == [(1,), (2,)]
    box.contract("f", [ID], resent="replace")
    assert box.build().ledger("f") == {"landed": 3, "current": 1, "superseded": 1, "quarantined": 1}
    assert box.rows("select _is_resolved from quarantine.f") == [(True,)]
    box.deliver("f", "a.csv", ids(1, "x"))
    assert box.build().silver("f") == [(1,)]
    assert box.decide("withdraw", "f", "a.csv").build().silver("f") == [(2,)]


def test_a_correction_of_a_withdrawn_file_is_no_rewrite(box):
    box.contract("f", [ID])
    box.deliver("f", "a.csv", ids(1))
    box.deliver("f", "b.csv", ids(1))
    withdrawn = box.build().assay("withdraw", "f", "a.csv", "--reason", "wrong")
    assert "b.csv had the same bytes" in withdrawn.output
    box.deliver("f", "a.csv", ids(2))
    assert box.build().silver("f") == [(2,)]


def test_the_tail_of_a_held_rewrite_does_not_replace_the_good_file(box):
    box.contract("f", [ID], resent="replace", max_invalid_percent=20)
    for content in (ids(1, 2), ids("x"), ids("x", 3)):
        box.deliver("f", "a.csv", content)
        box.build()
    assert box.silver("f") == [(1,), (2,), (3,)]


def test_what_completes_a_withdrawn_file_is_held_and_released_with_it(box):
    box.contract("f", [ID], resent="replace")
    for content in (ids(1, 2, 3), ids(1)):
        box.deliver("f", "a.csv", content)
        box.build()
    box.decide("withdraw", "f", "a.csv").deliver("f", "a.csv", ids(1, 2, 3, 4))
    assert box.build().silver("f") == [(1,), (2,), (3,)]
    assert "it adds to a.csv, which was withdrawn" in box.reason("a.csv")
    assert box.decide("release", "f", "a.csv").build().silver("f") == [(1,), (2,), (3,), (4,)]


def test_a_log_can_go_on_without_its_withdrawn_start(box):
    box.contract("f", [ID], key=["id"])
    box.deliver("f", "a.csv", ids(1))
    box.build().decide("withdraw", "f", "a.csv").deliver("f", "a.csv", ids(1, 2))
    assert box.build().silver("f") == []
    assert "`--sequence 2`" in box.reason("a.csv")
    box.assay("release", "f", "a.csv", "--sequence", "2", "--reason", "only 1 was a test")
    box.deliver("f", "a.csv", ids(1, 2, 3))
    assert box.build().silver("f") == [(2,), (3,)]


def test_a_withdrawn_refusal_is_not_tried_again_until_it_is_released(box):
    box.contract("f", [column("id", "varchar")])
    box.deliver("f", "a.csv", "id\né\nè\n".encode("cp1252"))
    box.build().decide("withdraw", "f", "a.csv")
    box.contract("f", [column("id", "varchar")], format={"encoding": "cp1252"})
    assert box.build().statuses("f") == [("a.csv", "withdrawn")]
    assert box.decide("release", "f", "a.csv").build().silver("f") == [("è",), ("é",)]


def test_a_delivery_outside_its_limits_is_held_whole(box):
    box.contract("p", [ID])
    volume = {"min_rows": 2, "max_rows": 6, "max_drop_percent": 50}
    box.contract(
        "f", [column("id", "integer", references="p.id")], volume=volume, max_invalid_percent=25
    )
    box.deliver("p", "p.csv", ids(1))
    files = {
        "1_orphans.csv": (ids(1, 2, 3, 4, 5, 6), "accepted"),
        "2_many.csv": (ids(*[1] * 7), "held"),
        "3_drop.csv": (ids(1, 1), "held"),
        "4_drop_again.csv": (ids(1, 2), "held"),
        "5_half.csv": (ids(1, 1, 1), "accepted"),
        "6_invalid.csv": (ids(1, 1, "x"), "held"),
        "7_quarter.csv": (ids(1, 1, 1, "x"), "accepted"),
        "8_empty.csv": (ids(), "held"),
    }
    for name, (content, _) in files.items():
        box.deliver("f", name, content)
    box.build()

    assert box.statuses("f") == [(name, status) for name, (_, status) in files.items()]
    assert (
        box.reason("4_drop_again.csv")
        == "2 records after 6 in 1_orphans.csv is a drop above volume.max_drop_percent 50"
    )
    assert box.ledger("f") == {"landed": 27, "current": 7, "quarantined": 20}
    assert [fault[2] for fault in box.faults("f") if fault[:2] == ("6_invalid.csv", 4)] == [
        "delivery_held",
        "type",
    ]


def test_an_edit_lifts_a_hold_but_never_holds_what_was_accepted_even_in_a_rebuild(box):
    box.contract("f", [ID], volume={"min_rows": 3})
    box.deliver("f", "a.csv", ids(1, 2))
    assert box.build().statuses("f") == [("a.csv", "held")]
    box.contract("f", [ID], volume={"min_rows": 2})
    assert box.build().statuses("f") == [("a.csv", "accepted")]

    box.contract(
        "f", [column("id", "integer", maximum=1)], volume={"min_rows": 3}, max_invalid_percent=0
    )
    box.forget()
    assert box.build().statuses("f") == [("a.csv", "accepted")]
    assert box.silver("f") == [(1,)]


def test_release_and_withdraw_undo_each_other_are_recorded_and_survive_a_rebuild(box):
    box.contract("f", [ID, VALUE], key=["id"], volume={"min_rows": 2})
    box.deliver("f", "1.csv", "id,v\n1,a\n2,a\n")
    box.deliver("f", "2.csv", "id,v\n1,b\n")
    assert box.build().silver("f") == [(1, "a"), (2, "a")]
    assert box.decide("release", "f", "2.csv").build().silver("f") == [(1, "b"), (2, "a")]

    box.assay("withdraw", "f", "landing/f/2.csv", "--reason", "it's test data", "--by", "ops")
    shutil.rmtree(box.project.landing)
    box.forget()
    assert box.build().silver("f") == [(1, "a"), (2, "a")]
    assert box.ledger("f") == {"landed": 3, "current": 2, "withdrawn": 1}
    recorded = "select status, reason, decided_by, decided_at > ingested_at from audit.deliveries"
    assert box.rows(recorded)[1] == ("withdrawn", "it's test data", "ops", True)
    assert box.decide("release", "f", "2.csv").build().silver("f") == [(1, "b"), (2, "a")]


def test_a_decision_that_cannot_be_taken_says_why(box):
    box.contract("f", [ID])
    box.deliver("f", "day_1.csv", ids(1))
    box.deliver("f", "day_2.csv", ids(1))
    box.deliver("f", "photo.png", "x")
    box.build().deliver("f", "photo.png", "xy")
    box.build()
    both = ["--sequence", "3", "--sequence", "4"]
    for arguments, message in [
        (["withdraw", "f", "photo.png", "--reason", "r", *both], "Nothing landed as sequence 3"),
        (["release", "g", "x", "--reason", "r"], "The feeds are: f."),
        (["release", "f", "day1.csv", "--reason", "r"], 'The nearest is "day_1.csv"'),
        (["release", "f", "photo.png", "--reason", "r"], "was refused"),
        (["withdraw", "f", "day_2.csv", "--reason", "r"], "the same bytes as day_1.csv"),
        (["withdraw", "f", "day_1.csv", "--reason", "r", "--sequence", "9"], "[1], not 9"),
        (["withdraw", "f", "day_1.csv", "--reason", " "], "--reason is empty"),
        (["withdraw", "f", "day_1.csv"], "Missing option '--reason'"),
    ]:
        result = box.assay(*arguments)
        assert (result.code, message in result.output) == (2, True), result.output
    box.decide("withdraw", "f", "photo.png").build()
    assert box.rows("select count(*) from audit.deliveries where needs_action") == [(0,)]
