"""`assay infer` proposes the keys that a stranger's export needs."""

import json
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from assay.contracts.loader import read_contracts
from support.sandbox import edited, workbook

DAY = date(2025, 1, 13)
TWO_ROWS = edited(
    workbook(S=[["branch", "Sales", None], [None, "units", "value"], ["a", 3, 1.5], ["b", 4, 2.5]]),
    b"</sheetData>",
    b'</sheetData><mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/></mergeCells>',
)
# A file, what the draft's `format` has, the number of records, and the first of them.
EXPORTS = {
    "ditto.csv": (
        'id,supplier,qty\n1,Mill,2\n2,",3\n3,",4\n4,Forge,5\n',
        {"quote": "none"}, 4, {"id": 1, "supplier": "Mill"},
    ),
    "backslash.csv": (
        '"id","item"\n"1","Screen 27\\""\n"2","C:\\\\tmp"\n',
        {"escape": "\\"}, 2, {"item": 'Screen 27"'},
    ),
    "units.csv": (
        "day;flow\n;m3/s\n2025-01-13;4,12\n2025-01-14;4,15\n2025-01-15;4,07\n\nProvisional.;\n",
        {"header_rows": 2, "footer_rows": 1}, 3, {"day": DAY},
    ),
    "total.csv": (
        "id,amount\n11,10.50\n12,20.25\nTotal,30.75\n", {}, 2, {"id": 11, "amount": Decimal("10.50")},
    ),
    "two_rows.xlsx": (TWO_ROWS, {"header_rows": 2}, 2, {"branch": "a", "sales_units": 3}),
    "repeated.csv": (
        "id,date,date\n1,2025-01-13,2025-01-14\n2,2025-01-14,2025-01-15\n", {}, 2, {"date": DAY},
    ),
    "page.json": (
        json.dumps({"ok": True, "result": {"items": [{"id": 1}, {"id": 2}]}}, indent=1),
        {"records": "result.items"}, 2, {"id": 1},
    ),
    "currency.csv": (
        'id,amount,rate\n1,"($1,200.00)",5%\n2,$400.00,7.5%\n',
        {}, 2, {"amount": Decimal(-1200), "rate": 5},
    ),
    "zero_date.csv": ("id,shipped\n1,2025-01-13\n2,0000-00-00\n", {}, 2, {"shipped": DAY}),
    "dt=2025-01-13/part-0.parquet": (pa.table({"id": [1, 2]}), {}, 2, {"id": 1, "dt": DAY}),
}  # fmt: skip


def drafted(box, name, content):
    box.deliver("f", name, content)
    result = box.assay("infer", "landing/f", "--feed", "f")
    assert result.code == 0, result.output
    return result.output


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_reaches_typed_silver(box, name):
    content, format_, count, first = EXPORTS[name]
    drafted(box, name, content)
    [contract] = read_contracts(box.project)
    assert format_.items() <= contract.format.model_dump().items()
    found = box.build().rows(f"select {', '.join(first)} from silver.f order by _line")
    assert (len(found), found[0]) == (count, tuple(first.values()))
    assert {fault[2] for fault in box.faults("f")} <= {"total_row"}


@pytest.mark.parametrize(("start", "is_told"), [(2, True), (6, False)])
def test_files_with_nearly_the_same_keys_are_said_to_look_like_snapshots(box, start, is_told):
    for day, first in enumerate([1, start]):
        lines = (f"{n},{day}\n" for n in range(first, first + 10))
        box.deliver("f", f"{day}.csv", "id,qty\n" + "".join(lines))
    said = box.assay("infer", "landing/f", "--feed", "f").output
    assert ("`delivery: snapshot`" in said) == is_told


def test_a_plain_file_gets_none_of_these_keys(box):
    drafted(box, "a.csv", 'id,note,qty\n1,"a ""b""",1\n2,"c\nd",2\n3,,3\n')
    assert read_contracts(box.project)[0].format.model_dump() == {}


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("id;name\n1;Dvořák\n2;Černý\n".encode("cp1250"), "format.encoding"),
        ("museum;visits\nGallery;23.824\nTower;450\n", "format.decimal"),
    ],
    ids=["encoding", "dots"],
)
def test_a_guess_is_called_one_by_the_draft_and_still_by_the_build(box, content, key):
    assert key in drafted(box, "a.csv", content)
    assert key in "".join(box.build().said)


def test_why_a_time_with_seven_digits_is_left_as_text(box):
    content = "a,b\n2025-01-13 10:00:00.1234567,2025-01-13 10:00:00.1230000\n"
    assert "digits" in drafted(box, "a.csv", content)
    assert box.build().silver("f") == [
        ("2025-01-13 10:00:00.1234567", datetime.fromisoformat("2025-01-13 10:00:00.123"))
    ]
