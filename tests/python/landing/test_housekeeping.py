"""What people do in a landing folder besides delivering: they move, copy and link files."""

import gzip
import os
import shutil

import pytest

from support.health import status
from support.sandbox import column

COLUMNS = [column("id", "integer"), column("v", "varchar")]


def rows(*lines):
    return "".join(f"{line}\n" for line in ("id,v", *lines))


def move(file, name, how=shutil.move):
    (target := file.parent / name).parent.mkdir(parents=True, exist_ok=True)
    how(file, target)
    return target


def pack(file, target):
    target.write_bytes(gzip.compress(file.read_bytes()))
    file.unlink()


@pytest.mark.parametrize("delivery", ["changes", "snapshot"])
def test_tidying_landed_files_away_changes_nothing(box, delivery):
    box.contract("f", COLUMNS, key=["id"], delivery=delivery)
    files = [box.deliver("f", f"2025-01-0{day}.csv", rows(f"1,v{day}")) for day in range(1, 8)]
    box.build().decide("withdraw", "f", "2025-01-07.csv")
    before = box.build().rows("from silver.f_history order by all")

    move(files[0], "archive/2025-01-01.csv")
    move(files[1], "zz/2025-01-02.csv")
    move(files[2], "2025-01-03 - Copy.csv", shutil.copy)
    move(files[3], "backup/2025-01-04.csv", shutil.copy)
    move(files[4], "2025-01-05.csv.gz", pack)
    move(files[6], "archive/2025/2025-01-07.csv")
    assert box.build().rows("from silver.f_history order by all") == before
    assert box.silver("f") == [(1, "v6")]

    box.deliver("f", "2025-01-08.csv", rows("1,v8"))
    assert box.build().silver("f") == [(1, "v8")]
    assert not status(box)["needs_action"]


@pytest.mark.parametrize("delivery", ["changes", "snapshot"])
@pytest.mark.parametrize("names", [["1.csv", "2.csv", "3.csv"], ["stock.csv"] * 3])
def test_a_true_return_to_earlier_values_counts(box, delivery, names):
    box.contract("f", COLUMNS, key=["id"], delivery=delivery)
    for day, (name, value) in enumerate(zip(names, "ABA", strict=True)):
        file = box.deliver("f", name, rows(f"1,{value}"))
        assert box.build().silver("f") == [(1, value)]
        move(file, f"archive/{day}-{name}")


def test_an_archived_file_does_not_change_the_order_of_new_ones_with_its_bytes(box):
    box.contract("f", COLUMNS, key=["id"], delivery="snapshot")
    file = box.deliver("f", "1.csv", rows("1,A"))
    box.build()
    move(file, "processed/2025/1.csv")
    box.deliver("f", "2.csv", rows("1,A"))
    box.deliver("f", "3.csv", rows("1,B"))
    assert box.build().silver("f") == [(1, "B")]
    assert not status(box)["needs_action"]


@pytest.mark.parametrize("fixed", ["latest.csv", "0.csv"])
def test_a_dated_file_and_its_copy_under_a_fixed_name_count_once(box, fixed):
    box.contract("f", COLUMNS)
    for day in (1, 2, 3):
        for name in (f"2025-01-0{day}.csv", fixed):
            box.deliver("f", name, rows(f"{day},a"))
        assert box.build().silver("f", "id") == [(n,) for n in range(1, day + 1)]
        assert not status(box)["needs_action"]


def test_a_log_that_is_rotated_and_has_grown_adds_only_its_new_lines(box):
    box.contract("f", COLUMNS)
    file = box.deliver("f", "log.csv", rows("1,a"))
    box.build()
    with move(file, "archive/log.csv").open("a") as log:
        log.write("2,b\n")
    assert box.build().silver("f") == [(1, "a"), (2, "b")]


def test_each_real_file_lands_once_however_many_links_lead_to_it(box):
    box.contract("f", COLUMNS)
    folder = box.deliver("f", "a.csv", rows("1,a")).parent
    outside = box.write("elsewhere/b.csv", rows("2,b"))
    links = {"here": ".", "up": "..", "0.csv": "a.csv", "more": outside.parent, "c.csv": outside}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    assert box.build().build().silver("f") == [(1, "a"), (2, "b")]
    assert len(box.statuses("f")) == 2


def test_a_linked_file_that_is_refused_is_not_copied(box):
    box.contract("f", COLUMNS)
    folder = box.deliver("f", "a.csv", rows("1,a")).parent
    for name in ("server.key", "key.csv"):
        (folder / name).symlink_to(box.write(f"private/{name}", f"BEGIN {name}\nhush-hush\n"))
    assert [verdict for _, verdict in box.build().statuses("f")] == ["accepted"] + ["refused"] * 2
    stored = [file.read_bytes() for file in box.project.warehouse.rglob("*") if file.is_file()]
    assert not any(b"hush" in content or b"BEGIN" in content for content in stored)


@pytest.mark.parametrize("keys", [{"key": ["id"]}, {}], ids=["keyed", "keyless"])
def test_a_record_that_landed_half_written_is_withdrawn_when_its_line_is_finished(box, keys):
    box.contract("f", COLUMNS, **keys)
    content = "v,id\na,1001\nb,1002\nc,1003\n"
    for end, ids in [(16, [10, 1001]), (17, [100, 1001]), (len(content), [1001, 1002, 1003])]:
        box.deliver("f", "a.csv", content[:end])
        assert box.build().silver("f", "id") == [(id_,) for id_ in ids]
    assert box.ledger("f") == {"landed": 5, "current": 3, "withdrawn": 2}
    assert not status(box)["needs_action"]


def test_a_last_line_that_only_lacked_its_end_stays(box):
    box.contract("f", COLUMNS)
    for content in ("id,v\n1,a", "id,v\n1,a\n2,b"):
        box.deliver("f", "a.csv", content)
        box.build()
    assert box.ledger("f") == {"landed": 2, "current": 2}


@pytest.fixture
def forbid(monkeypatch):
    """As chmod 000, which does not stop root."""

    def guard(owner, name, forbidden):
        real = getattr(owner, name)

        def guarded(path, *arguments, **options):
            if path == forbidden:
                raise PermissionError(13, "Permission denied", str(path))
            return real(path, *arguments, **options)

        monkeypatch.setattr(owner, name, guarded)

    return lambda path: guard(*((os, "scandir") if path.is_dir() else (type(path), "open")), path)


@pytest.mark.parametrize("place", ["a/2.csv", "a/more", "a", "no_feed"])
def test_what_cannot_be_read_is_named_by_status_and_stops_no_other_feed(
    box, forbid, monkeypatch, place
):
    for feed in "ab":
        box.contract(feed, COLUMNS)
        box.deliver(feed, "1.csv", rows("1,a"))
    for path in ("a/2.csv", "a/more/3.csv", "no_feed/4.csv"):
        box.write(f"landing/{path}", rows(f"{path[-5]},a"))
    forbid(box.project.landing / place)
    assert box.build().silver("b") == [(1, "a")]
    result = box.assay("status")
    assert (result.code, f"landing/{place} cannot be read" in result.output) == (1, True)

    monkeypatch.undo()
    assert box.build().silver("a", "id") == [(1,), (2,), (3,)]
    assert box.assay("status").code == 0


@pytest.mark.parametrize("place", ["archive/a.csv", "renamed.csv"])
def test_a_file_that_is_corrected_after_a_move_is_that_file_rewritten(box, place):
    box.contract("f", COLUMNS)
    file = box.deliver("f", "a.csv", rows("1,a", "2,b"))
    box.build()
    moved = move(file, place)
    box.build()
    moved.write_text(rows("1,A", "2,b"))
    assert box.build().silver("f") == [(1, "a"), (2, "b")]
    assert "Releasing it would add" in status(box)["f"]["notices"][0]["next_step"]

    box.contract("f", COLUMNS, resent="replace")
    assert box.build().silver("f") == [(1, "A"), (2, "b")]
    moved.write_text(rows("1,A", "2,B"))
    assert box.build().silver("f") == [(1, "A"), (2, "B")]


def test_a_copy_that_is_edited_is_a_file_of_its_own(box):
    box.contract("f", COLUMNS, resent="replace")
    file = box.deliver("f", "a.csv", rows("1,a"))
    box.build()
    copy = move(file, "a - Copy.csv", shutil.copy)
    box.build()
    copy.write_text(rows("2,b"))
    assert box.build().silver("f") == [(1, "a"), (2, "b")]


def test_a_moved_file_does_not_replace_the_one_that_has_taken_its_name(box):
    box.contract("f", COLUMNS, resent="replace")
    file = box.deliver("f", "a.csv", rows("1,a"))
    box.build()
    moved = move(file, "archive/a.csv")
    box.deliver("f", "a.csv", rows("2,b"))
    box.build()
    moved.write_text(rows("1,A"))
    assert box.build().silver("f") == [(1, "A"), (2, "b")]


def test_a_file_that_is_archived_and_corrected_between_two_builds_is_rewritten(box):
    box.contract("f", COLUMNS, resent="replace")
    file = box.deliver("f", "a.csv", rows("1,a"))
    box.build()
    move(file, "archive/a.csv").write_text(rows("1,A"))
    box.deliver("f", "archive/b.csv", rows("2,b"))
    assert box.build().silver("f") == [(1, "A"), (2, "b")]


def test_a_misdated_file_that_is_renamed_gives_up_its_old_name(box):
    box.contract("f", COLUMNS, resent="replace")
    for value in "ab":
        file = box.deliver("f", "2025-01-02.csv", rows(f"1,{value}"))
        box.build()
    moved = move(file, "2025-01-01.csv")
    box.build().deliver("f", "2025-01-02.csv", rows("2,c"))
    assert box.build().silver("f") == [(1, "b"), (2, "c")]
    moved.write_text(rows("1,B"))
    assert box.build().silver("f") == [(1, "B"), (2, "c")]


@pytest.mark.parametrize("value", ["A", "B"])
def test_a_misdated_snapshot_that_is_renamed_makes_no_other_late(box, value):
    box.contract("f", COLUMNS, key=["id"], delivery="snapshot")
    box.deliver("f", "2025-01-01.csv", rows("1,A"))
    file = box.build().deliver("f", "2052-01-02.csv", rows(f"1,{value}"))
    box.build()
    move(file, "2025-01-02.csv")
    box.deliver("f", "2025-01-03.csv", rows("1,C"))
    assert box.build().silver("f") == [(1, "C")]


@pytest.mark.parametrize(
    ("name", "fixed"),
    [("2025-01-02", "2025-01-02-b"), ("march", "march-fixed"), ("march", "march (1)")],
)
@pytest.mark.parametrize("delivery", ["changes", "snapshot"])
def test_a_file_comes_before_its_correction(box, delivery, name, fixed):
    box.contract("f", COLUMNS, key=["id"], delivery=delivery)
    box.deliver("f", f"{name}.csv", rows("1,wrong"))
    box.deliver("f", f"{fixed}.csv", rows("1,right"))
    assert box.build().silver("f") == [(1, "right")]


def test_a_snapshot_is_late_after_one_that_came_unchanged_on_a_later_day(box):
    box.contract("f", COLUMNS, key=["id"], delivery="snapshot")
    for name, value in [("01", "A"), ("03", "A"), ("02", "B")]:
        box.deliver("f", f"2025-01-{name}.csv", rows(f"1,{value}"))
        assert box.build().silver("f") == [(1, "A")]
    assert "current snapshot, 2025-01-03.csv" in box.reason("2025-01-02.csv")

    box.deliver("f", "2025-01-04.csv", rows("1,B"))
    assert box.build().silver("f") == [(1, "B")]


def test_a_snapshot_is_not_late_for_a_fixed_name_that_repeats_the_last(box):
    box.contract("f", COLUMNS, key=["id"], delivery="snapshot")
    for day in (1, 2):
        for name in (f"2025-01-0{day}.csv", "latest.csv"):
            box.deliver("f", name, rows(f"1,v{day}"))
        assert box.build().silver("f") == [(1, f"v{day}")]
