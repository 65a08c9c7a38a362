"""Contracts and producers that change: replay, new and vanishing columns, and versions."""

from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from assay.landing import numbering
from support.sandbox import column, json_lines

ID = column("id", "integer")


def test_an_edit_judges_the_feed_and_its_children_again(box):
    box.contract("p", [ID, column("n", "numeric(6, 2)")], key=["id"])
    box.contract("c", [column("p_id", "integer", references="p.id")])
    box.deliver("p", "a.csv", "id,n\n1,1.25\n2,1.255\n")
    box.deliver("c", "a.csv", "p_id\n1\n2\n")
    assert box.build().silver("c") == [(1,)]

    box.contract("p", [ID, column("n", "numeric(8, 4)")], key=["id"])
    assert box.build().silver("p") == [(1, Decimal("1.25")), (2, Decimal("1.255"))]
    assert box.silver("c") == [(1,), (2,)]
    assert box.judged == {"p": "create", "c": "select"}


def test_an_edit_to_a_description_or_an_owner_judges_nothing(box):
    box.contract("f", [ID | {"description": "One."}])
    box.deliver("f", "a.csv", "id\n1\n")
    box.build()
    described = column("id", "integer", pii=True, unit="m") | {"description": "Two."}
    box.contract("f", [described], owner={"team": "other", "webhook_env": "HOOK"})
    assert box.build().judged == {"f": "select"}


def test_bronze_takes_columns_that_come_go_and_change_type_and_fills_a_new_field(box):
    box.contract("f", [ID], unknown_fields="allow")
    box.deliver("f", "1.csv", "id\n1\n")
    box.deliver("f", "2.csv", "Size,ID\n20,2\n")
    box.deliver("f", "3.parquet", pa.table({"id": [3], "size": [30]}))
    box.deliver("f", "4.jsonl", json_lines({"id": 4, "size": {"w": 1}}, {"id": 5}))
    box.build()
    assert box.rows("select size from bronze.f order by id") == [
        (None,),
        ("20",),
        ("30",),
        ('{"w":1}',),
        (None,),
    ]

    box.contract("f", [ID, column("size", "integer")])
    assert box.build().silver("f") == [(1, None), (2, 20), (3, 30), (5, None)]


V2 = [
    ID,
    column("amount", "numeric(6, 1)", required=True),
    column("channel", "varchar", required=True),
]
V1 = {
    "version": "1.3.0",
    "sunset": "2030-06-30",
    "columns": {
        "amount": {"from": "total", "data_type": "numeric(5, 3)"},
        "channel": "absent",
        "fax": {"data_type": "varchar"},
    },
}


@pytest.fixture
def clock(monkeypatch):
    def set_to(*moment):
        monkeypatch.setattr(numbering, "now", lambda: datetime(*moment, tzinfo=UTC))

    set_to(2030, 1, 1)
    return set_to


def versioned(box, **keys):
    box.contract("f", V2, **({"version": "2.0.0", "key": ["id"], "previous": [V1]} | keys))
    return box


def test_both_versions_are_accepted_into_the_newest_names_and_widest_types(box, clock):
    box.deliver("f", "1.csv", "id,total,fax\n1,1.125,x\n")
    box.deliver(
        "f",
        "2.jsonl",
        json_lines({"id": 2, "amount": 12345.5, "channel": "web"}, {"id": 3, "total": 3}),
    )
    versioned(box).build()

    assert box.silver("f") == [
        (1, Decimal("1.125"), None),
        (2, Decimal("12345.5"), "web"),
        (3, 3, None),
    ]
    assert box.rows("select distinct typeof(amount) from silver.f") == [("DECIMAL(8,3)",)]


def test_a_bad_v2_record_cannot_pass_as_v1(box, clock):
    box.deliver("f", "1.csv", "id,amount,channel\n1,1.125,web\n2,1,\n")
    box.deliver("f", "2.jsonl", json_lines({"id": 3, "total": 1, "channel": None}))
    box.deliver("f", "v2/3.csv", "id,total\n4,1\n")
    box.deliver("f", "v3/4.csv", "id,amount,channel\n5,1,web\n")
    versioned(box, unknown_fields="allow").build()

    assert box.silver("f") == []
    assert box.rows("select distinct _version from quarantine.f") == [("2.0.0",)]
    assert [fault[2:] for fault in box.faults("f")] == [
        ("type", "amount"),
        ("required", "channel"),
        *[("required", "amount"), ("required", "channel")] * 2,
        ("ambiguous", None),
    ]


def test_v1_is_retired_after_its_sunset_and_what_came_before_stays_valid(box, clock):
    clock(2030, 6, 30, 23, 59, 59)
    box.deliver("f", "1.csv", "id,total\n1,1\n")
    versioned(box).build()
    clock(2030, 7, 1)
    box.deliver("f", "2.csv", "id,total\n2,1\n")
    box.deliver("f", "3.csv", "id,amount,channel\n3,1,web\n")
    box.build().forget()

    assert box.build().silver("f", "id") == [(1,), (3,)]
    assert box.faults("f") == [("2.csv", 2, "version_retired", None)]


def test_versions_with_the_same_fields_go_by_folder_and_else_by_the_sunset(box, clock):
    previous = [
        {
            "version": "1.0.0",
            "sunset": "2030-06-30",
            "columns": {"id": {"data_type": "bigint"}},
            "checks": {"even": None},
        }
    ]
    box.contract(
        "f",
        [column("id", "tinyint")],
        version="2.0.0",
        previous=previous,
        checks={"even": "id % 2 = 0"},
    )
    box.deliver("f", "1.csv", "id\n1001\n")
    box.deliver("f", "v2/2.csv", "id\n1001\n")
    box.build()
    clock(2030, 7, 1)
    box.deliver("f", "3.csv", "id\n2\n3\n")

    assert box.build().silver("f") == [(2,), (1001,)]
    assert box.faults("f") == [("v2/2.csv", 2, "type", "id"), ("3.csv", 3, "check", "even")]


def test_a_version_folder_counts_when_files_names_it(box, clock):
    box.deliver("f", "v2/1.csv", "id,total\n1,1\n")
    assert versioned(box, files="f/v2/*").build().rows("select _version from quarantine.f") == [
        ("2.0.0",)
    ]


def test_versions_work_for_snapshots_and_change_events(box, clock):
    box.deliver("f", "1.csv", "id,total\n1,1\n2,2\n")
    box.deliver("f", "v2/2.csv", "id,amount,channel\n1,1,web\n")
    versioned(box, delivery="snapshot")
    box.contract("g", V2, version="2.0.0", key=["id"], previous=[V1], delivery="cdc")
    rows = [{"id": 1, "total": 1}, {"id": 2, "total": 2}, {"id": 1, "amount": 1, "channel": "web"}]
    events = [{"op": "u", "after": row, "source": {"lsn": lsn}} for lsn, row in enumerate(rows)]
    box.deliver(
        "g", "1.jsonl", json_lines(*events, {"op": "d", "before": {"id": 2}, "source": {"lsn": 9}})
    )
    box.build()
    assert box.silver("f") == box.silver("g") == [(1, 1, "web")]
