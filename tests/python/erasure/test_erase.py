"""After `assay erase`, bronze has nothing of the person, and all else is as it was."""

import gzip
import json
import re
import shutil

import pyarrow as pa
import pytest
import yaml

from assay.bronze import store
from assay.bronze.log import Log
from support.sandbox import REPOSITORY, column, json_lines, workbook
from support.searching import places_with

pytestmark = pytest.mark.slow

PEOPLE = [
    column("id", "integer"),
    column("email", "varchar", pii=True, required=True, format="email"),
    column("name", "varchar", pii=True),
    column("city", "varchar"),
]
ADA, OLD = "ada@example.com", "lovelace@old.example"
HERS = ADA, OLD, "Augusta", "Marylebone", "her note"
HEADER, BOB = "id,email,name,city\n", "2,bob@example.com,Bob,Rome\n"


class StandIn:
    def __eq__(self, other):
        return bool(re.fullmatch("erased-[0-9a-f]{12}", other))


def erase(box, *arguments, code=0):
    result = box.assay("erase", *arguments, "--reason", "a request", "--by", "ops")
    assert result.code == code, result.output
    return result.output


def left(box, *texts):
    return places_with(box.project.warehouse, *(texts or HERS))


def rebuilt_alike(box, *feeds):
    def state():
        return [(box.silver(feed), box.ledger(feed), box.faults(feed)) for feed in feeds]

    before = state()
    if hasattr(box, "connection"):
        box.forget()
    box.build()
    return state() == before


def test_every_kind_of_file_loses_the_person_and_no_one_else(box):
    box.contract(
        "people", PEOPLE, key=["id"], unknown_fields="allow", checks={"named": "name is not null"}
    )
    box.deliver("people", "1.csv", f'{HEADER}1,{OLD},Augusta,Bath\n{BOB}3,"{ADA.upper()}\n')
    box.deliver(
        "people",
        "2.csv.gz",
        gzip.compress(
            f"ID;Email;Name;City;Note\n 01 ;{ADA};Augusta;Köln;her note\n".encode("utf-16")
        ),
    )
    box.deliver(
        "people", "3.xlsx", workbook(s=[HEADER.strip().split(","), [1, ADA, "Augusta", "York"]])
    )
    box.deliver(
        "people",
        "4.parquet",
        pa.table({"id": [1], "email": [ADA], "name": ["Augusta"], "city": ["Ely"]}),
    )
    box.deliver("people", "5.jsonl", json_lines(
        {"id": 1, "email": ADA, "name": "Augusta", "city": "Hull", "x": {"y": "her note"}},
        '{"id": 1, "name": "Marylebone", "em', '{"id": 12, "name": "Augustan", "em'.replace("Augustan", "Augustan2"),
    ))  # fmt: skip
    box.deliver("people", "6.pdf", f"%PDF {ADA}")
    box.deliver(
        "people",
        "7.xlsx",
        workbook(s=[HEADER.strip().split(","), [4, "cy@example.com", "Cy", "Oslo"]]),
    )
    box.build()
    ledger, faults, others = box.ledger("people"), box.faults("people"), box.silver("people")[1:]
    stored = {file: file.read_bytes() for file in box.project.bronze.rglob("*.*")}

    assert "Would erase 1 person:\n  people, in 7 records: email, name" in erase(
        box, "people", f"email={OLD}", "--dry-run"
    )
    assert stored == {file: file.read_bytes() for file in box.project.bronze.rglob("*.*")}
    assert "the producers' own files" in erase(box, "people", f"email={OLD}")
    assert box.assay("status").code == 1

    for _ in ("with the files still in the landing folder", "and read again"):
        box.build()
        assert left(box, *HERS[:2], *HERS[3:]) == []
        assert box.silver("people") == [(1, StandIn(), None, "Hull"), *others]
        assert (box.ledger("people"), box.faults("people")) == (ledger, faults)
        assert box.assay("reread", "people").code == 0
    assert (
        left(box, "Augustan2")
        and [f.kind for f in Log(box.project.bronze).files].count("original") == 1
    )
    assert rebuilt_alike(box, "people")
    assert box.rows(
        "select action, decided_by, count_people, count_records from bronze._erasures"
    ) == [("erase", "ops", 1, 7)]
    assert "Already erased" in erase(box, "people", f"email={OLD}")


def test_references_are_followed_and_a_personal_key_still_joins(box):
    box.contract(
        "people", [*PEOPLE, column("friend", "varchar", references="people.email")], key=["email"]
    )
    orders = [
        column("id", "integer"),
        column("buyer", "varchar", references="people.email", required=True),
    ]
    box.contract("orders", [*orders, column("total", "integer")], key=["id"])
    parcels = [
        column("order_id", "integer", references="orders.id"),
        column("street", "varchar", pii=True, from_="to.street"),
    ]
    box.contract("parcels", parcels)
    box.contract("mail", [column("text", "varchar")])
    box.deliver(
        "people",
        "1.csv",
        f"id,email,name,city,friend\n1,{ADA},Augusta,Bath,\n2,bob@example.com,Bob,Rome,{ADA}\n",
    )
    box.deliver("orders", "1.csv", f"id,buyer,total\n7,{ADA},10\n8,bob@example.com,5\n")
    box.deliver(
        "parcels",
        "1.jsonl",
        json_lines(
            *({"order_id": n, "to": {"street": s}} for n, s in [(7, "Marylebone"), (8, "Appia")])
        ),
    )
    box.deliver("mail", "1.csv", f"text\nwrite to {ADA}.\n")
    box.build()
    assert "1 of the records of mail" in erase(box, "people", "id=1")
    box.deliver("orders", "2.csv", f"id,buyer,total\n9,{ADA},1\n")
    box.build()
    [(_, stand_in, name, *_), bob] = box.silver("people")
    assert (stand_in[:7], name, bob) == (
        "erased-",
        None,
        (2, "bob@example.com", "Bob", "Rome", stand_in),
    )
    assert box.silver("orders") == [(7, stand_in, 10), (8, "bob@example.com", 5), (9, stand_in, 1)]
    assert box.silver("parcels") == [(7, None), (8, "Appia")]
    assert [name.split("/")[-1][:4] for name in left(box)] == ["mail"]


def test_a_record_that_was_rejected_for_a_personal_value_stays_rejected(box):
    box.variables["assay_fast_path_min_rows"] = 0
    box.contract(
        "people", [*PEOPLE[:2], column("name", "varchar", pii=True, max_length=5), PEOPLE[3]]
    )
    content = f"{HEADER}1,{ADA},Augusta,Bath\n1,,Ada,York\n1,{ADA},Ada,Ely\n"
    box.deliver("people", "1.csv", content)
    erase(box.build(), "people", "id=1")
    box.deliver("people", "2.csv", content + BOB)
    assert box.build().silver("people", "city") == [("Ely",), ("Ely",), ("Rome",)]
    assert [fault[1:3] for fault in box.faults("people")] == [
        (2, "max_length"),
        (3, "required"),
    ] * 2


@pytest.mark.parametrize("source", ["files", "table"])
def test_the_next_snapshot_is_no_change_until_the_person_is_let_in_again(box, source):
    def deliver(day):
        rows = [(1, ADA, "Augusta", "Bath"), (2, "bob@example.com", "Bob", f"Rome {day}")]
        if source == "files":
            box.deliver(
                "people",
                f"{day}.csv",
                HEADER + "".join(",".join(map(str, row)) + "\n" for row in rows),
            )
        else:
            box.load(
                "people",
                f"select * from (values {', '.join(map(str, rows))}) as t(id, email, name, city)",
            )
        return box.build().rows("select rows_landed from audit.deliveries order by sequence")[-1]

    (box.contract if source == "files" else box.table)(
        "people", PEOPLE, key=["id"], delivery="snapshot"
    )
    deliver(1)
    assert ("the table raw.people" in erase(box, "people", "id=1")) == (source == "table")
    assert (deliver(2), left(box), box.silver("people")[0]) == (
        (1,),
        [],
        (1, StandIn(), None, "Bath"),
    )
    assert "No one is erased" in erase(box, "people", "id=2", "--readmit", code=2)
    erase(box, "people", "id=1", "--readmit")
    assert (deliver(3), box.silver("people")[0]) == ((2,), (1, ADA, "Augusta", "Bath"))


def test_change_events_on_a_topic_stay_erased_when_replayed(box, cluster):
    def replay():
        for lsn, (before, after) in enumerate([(None, OLD), (OLD, ADA)]):
            rows = [
                email and {"id": 1, "email": email, "name": "Augusta", "city": "Bath"}
                for email in (before, after)
            ]
            event = {"op": "u", "before": rows[0], "after": rows[1], "source": {"lsn": lsn}}
            cluster.send(
                {"schema": {}, "payload": event},
                key=json.dumps({"email": after}),
                headers=[("n", b"her note")],
            )
        cluster.send(None, key=json.dumps({"email": OLD}))
        cluster.send(b"\xff" + ADA.encode())

    box.contract("people", PEOPLE, key=["email"], delivery="cdc", kafka={"topic": "t"})
    replay()
    ledger = box.build().ledger("people")
    erase(box, "people", "id=1")
    assert box.build().ledger("people") == ledger
    silver = box.silver("people")
    replay()
    box.build()
    assert box.assay("reread", "people").code == 0
    assert (box.build().silver("people"), len(silver), left(box)) == (silver, 1, [])


def test_a_list_is_one_pass_over_the_files_that_hold_them(box):
    box.contract("people", PEOPLE, key=["id"])
    for start in (0, 2000):
        box.deliver(
            "people",
            f"{start}.csv",
            HEADER + "".join(f"{n},p{n}@example.com,,\n" for n in range(start, start + 2000)),
        )
        box.build()
    kept = Log(box.project.bronze).files[1]
    box.write(
        "list.txt",
        "\ufeffnobody@example.com\r\n" + "".join(f"P{n}@example.com\r\n" for n in range(1000)),
    )
    said = erase(box, "people", "email", "--values", "list.txt")
    assert "Erased 1,000 people" in said and "rewrites 1 file" in said and "in the list: 1." in said
    assert kept in Log(box.project.bronze).files
    assert box.build().rows(
        "select count(*), count(*) filter (email like '%@%') from silver.people"
    ) == [(4000, 3000)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["people", "id=9"], "No record of people has that value in id"),
        (["people", "id= "], "A value is empty"),
        (["people", "age=9"], "one of these columns of people: id, email"),
        (["people", "id=1", "email=a"], "all of one column"),
        (["plain", "id=1"], "plain has no `pii` column"),
    ],
)
def test_a_request_that_cannot_be_met_changes_nothing(box, arguments, message):
    for feed, columns in [("people", PEOPLE), ("plain", PEOPLE[:1])]:
        box.contract(feed, columns)
        box.deliver(feed, "1.csv", f"{HEADER}1,{ADA},Augusta,Bath\n")
    box.assay("land")
    before = sorted(box.project.bronze.rglob("*"))
    assert message in erase(box, *arguments, code=2)
    assert sorted(box.project.bronze.rglob("*")) == before
    assert not (box.project.warehouse / "erasures.json").exists()


@pytest.fixture
def landed(box):
    box.contract("people", PEOPLE, key=["id"])
    box.deliver("people", "1.csv", f'{HEADER}1,{ADA},Augusta,Bath\n{BOB}1,"Augusta\n')
    return box.build()


@pytest.mark.parametrize("step", ["begin", "commit", "_write_head", "remove_replaced"])
def test_a_kill_at_any_step_is_finished_by_the_next_build(landed, monkeypatch, step):
    def killed(bronze, *given):
        if (landed.project.warehouse / "erasures.json").exists():
            raise SystemExit(9)
        return real(bronze, *given)

    with monkeypatch.context() as patch:
        real = getattr(store.Bronze, step)
        patch.setattr(store.Bronze, step, killed)
        erase(landed, "people", "id=1", code=9)
    assert landed.assay("status").code == 1
    assert (landed.build().silver("people")[0], left(landed)) == ((1, StandIn(), None, "Bath"), [])
    assert landed.assay("status").code == 0


@pytest.mark.parametrize("is_merged", [False, True])
def test_an_old_backup_is_erased_again(landed, tmp_path, is_merged):
    bronze = landed.project.bronze
    shutil.copytree(bronze, tmp_path / "backup")
    result = landed.assay("erase", "people", f"email={ADA}", "--reason", f"{ADA} asked")
    assert (result.code, left(landed.build())) == (0, [])
    if not is_merged:
        shutil.rmtree(bronze)
    shutil.copytree(tmp_path / "backup", bronze, dirs_exist_ok=True)
    landed.build()
    assert any("bronze lacked the erasure" in line for line in landed.said) != is_merged
    assert (landed.silver("people")[0], left(landed)) == ((1, StandIn(), None, "Bath"), [])


def test_an_edit_to_a_rewritten_file_is_still_noticed(landed):
    erase(landed, "people", "id=1")
    file = landed.project.bronze / Log(landed.project.bronze).files[0].path
    file.write_bytes(file.read_bytes() + b" ")
    assert "its checksum does not match" in landed.assay("land").output


def test_nothing_lands_while_the_person_cannot_be_recognised(landed, monkeypatch):
    monkeypatch.setenv("ASSAY_HASH_KEY", "one")
    assert "can test a guess" not in erase(landed, "people", "id=1")
    landed.deliver("people", "2.csv", f"{HEADER}1,{ADA},Augusta,York\n")
    monkeypatch.setenv("ASSAY_HASH_KEY", "two")
    assert "under another ASSAY_HASH_KEY" in landed.assay("land").output
    refused = landed.assay("erase", "people", "id=2", "--reason", "a test")
    assert refused.code == 2 and "is not the key of the erasure" in refused.output
    assert len(Log(landed.project.bronze).erasures) == 1
    monkeypatch.setenv("ASSAY_OLD_HASH_KEY", "one")
    landed.contract("people", PEOPLE[1:])
    assert "people has no column id" in landed.assay("land").output
    landed.contract(
        "people", [column("number", "integer", from_="id"), column("email", "varchar"), *PEOPLE[2:]]
    )
    assert "landed 1 record" in landed.assay("land").output
    assert left(landed) == []


def test_a_purge_removes_a_feed_that_has_no_contract(landed):
    landed.contract("other", PEOPLE[:1])
    landed.deliver("other", "1.csv", "id\n1\n")
    assert "has a contract" in landed.build().assay("purge", "people", "--reason", "over").output
    (landed.root / "models/bronze/people.yml").unlink()
    assert (
        "Those with no contract are people"
        in landed.assay("purge", "peple", "--reason", "over").output
    )
    assert (
        "Removed 3 records of people, in 2 files"
        in landed.assay("purge", "people", "--reason", "over").output
    )
    assert (landed.build().silver("other"), left(landed, ADA, "Rome")) == ([(1,)], [])
    assert landed.rows("select action, feed, count_records from bronze._erasures") == [
        ("purge", "people", 3)
    ]


@pytest.mark.parametrize(("format_", "feed"), [("format_1", "changes"), ("format_2", "f")])
def test_bronze_of_an_earlier_format_is_erasable(box, format_, feed):
    released = REPOSITORY / "tests/python/released" / format_
    shutil.copytree(released / "bronze", box.project.bronze)
    shutil.copytree(released / "models", box.root / "models")
    [file] = (one for one in (box.root / "models").rglob("*.yml") if one.stem == feed)
    written = yaml.safe_load(file.read_text())
    personal = written["sources"][0]["tables"][0]["columns"][1]
    personal["config"] = {"meta": {"contract": {"pii": True}}}
    file.write_text(yaml.safe_dump(written))
    first, *others = box.build().silver(feed)
    erase(box, feed, "id=1")
    assert box.build().silver(feed) == [(1, None, *first[2:]), *others]
    assert box.rows(f"select max({personal['name']}) from bronze.{feed} where id = '1'")[0][0] in {
        None,
        "",
    }


ORDERS = [
    column("id", "integer"),
    column("buyer", "bigint", references="people.id"),
    column("street", "varchar", pii=True),
]


def test_someone_who_only_shares_a_value_is_left_alone(box):
    box.contract(
        "people", [column(name, "varchar", pii=True) for name in ("email", "name", "city")]
    )
    box.deliver(
        "people",
        "1.csv",
        f"email,name,city\n{ADA},Augusta,Manchester\n,Bob,Manchester\n,{ADA},Bath\n",
    )
    erase(box.build(), "people", f"email={ADA}")
    assert sorted(box.build().silver("people"), key=str) == [
        (None, "Bob", "Manchester"),
        *[(None,) * 3] * 2,
    ]


@pytest.mark.parametrize(
    ("key", "reference", "spellings"),
    [
        (column("id", "integer", pii=True), "bigint", ["7", "07", "7"]),
        (column("id", "varchar(12)", pii=True), "varchar", ["ab", " ab", "ab"]),
        (column("id", "varchar", pii=True, expression="regexp_replace(sent, '[^0-9]', '', 'g')"), "varchar", ["(555) 12", "555-12", "55512"]),
    ],
)  # fmt: skip
def test_a_stand_in_is_one_key_however_it_was_spelled_or_typed(box, key, reference, spellings):
    box.contract("people", [key, column("n", "integer")], key=["id"], latest_by="n")
    box.contract("orders", [column("buyer", reference, references="people.id")])
    name = "sent" if "expression" in str(key) else "id"
    box.deliver("people", "1.csv", f"{name},n\n{spellings[0]},1\n{spellings[1]},2\n")
    box.deliver("orders", "1.csv", f"buyer\n{spellings[2]}\n")
    erase(box.build(), "people", f"id={spellings[2]}")
    [(id_, n)] = box.build().silver("people")
    assert (str(id_) != spellings[2], n, box.silver("orders")) == (True, 2, [(id_,)])


def test_rules_across_records_give_what_they_gave(box):
    columns = [column("id", "integer"), column("email", "varchar", pii=True, max_null_percent=10)]
    box.contract("people", columns, key=["id"], duplicate_keys="quarantine")
    box.deliver("people", "1.csv", f"id,email\n1,{ADA}\n1,{OLD}\n")
    erase(box.build(), "people", "id=1")
    box.deliver("people", "2.csv", f"id,email\n1,{ADA}\n2,bob@example.com\n")
    assert box.build().ledger("people") == {"landed": 4, "current": 2, "quarantined": 2}


def test_erasing_again_reaches_what_was_skipped_or_has_been_marked_since(box):
    box.contract("people", PEOPLE, key=["email"])
    box.contract(
        "orders",
        [ORDERS[0], column("buyer", "varchar", references="people.email"), ORDERS[2]],
        key=["id"],
    )
    box.deliver("people", "1.csv", f"{HEADER}1,{ADA},Augusta,Ockham\n{BOB}")
    box.deliver("orders", "1.csv", f"id,buyer,street\n1,{ADA},Marylebone\n")
    erase(box.build(), "people", f"email={ADA}", "--skip", "orders")
    assert left(box, "Marylebone") and left(box, "Ockham") and not left(box, ADA)
    box.contract("people", [*PEOPLE[:3], column("city", "varchar", pii=True)], key=["email"])
    erase(box, "people", f"email={ADA}")
    assert (left(box, "Marylebone", "Ockham"), len(box.build().silver("orders"))) == ([], 1)


def test_earlier_versions_of_an_order_and_a_refused_file_with_the_key_go_too(landed):
    landed.contract("orders", ORDERS, key=["id"])
    landed.deliver("orders", "1.csv", "id,buyer,street\n10,,Marylebone\n11,2,Appia\n")
    landed.deliver("orders", "2.csv", "id,buyer,street\n10,1,Ockham\n11,1,Ockham\n")
    for name, row in [("3.csv", "12,1,Horsley"), ("4.csv", "13,2,Nomentana")]:
        landed.deliver("orders", name, f"id,buyer,buyer\n{row}\n")
    erase(landed.build(), "people", f"email={ADA}")
    assert left(landed, "Marylebone", "Ockham", "Horsley") == []
    assert left(landed, "Appia") and left(landed, "Nomentana")


def test_a_feed_that_is_added_later_is_guarded(landed):
    erase(landed, "people", f"email={ADA}")
    landed.contract("orders", ORDERS)
    landed.deliver("orders", "1.csv", "id,buyer,street\n1,1,Marylebone\n2,2,Appia\n")
    assert landed.build().silver("orders") == [(1, 1, None), (2, 2, "Appia")]


def test_a_personal_expression_loses_its_inputs(box):
    whole = column("whole", "varchar", pii=True, expression="given || ' ' || family")
    box.contract(
        "people", [PEOPLE[0], column("given", "varchar"), column("family", "varchar"), whole]
    )
    box.deliver("people", "1.csv", "id,given,family\n1,Augusta,King\n")
    erase(box.build(), "people", "id=1")
    assert box.build().silver("people") == [(1, None, None, None)]


def test_status_fails_while_a_place_has_not_been_reached(box):
    box.contract("f", [column("id", "integer")])
    assert box.build().assay("status").code == 0
    box.write("warehouse/unerased.txt", "the Delta tables in lake\n")

    status = box.assay("status")

    assert status.code == 1
    assert "An erasure has not reached the Delta tables in lake" in " ".join(status.output.split())
