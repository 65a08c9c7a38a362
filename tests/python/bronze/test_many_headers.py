"""Headers that share a branch of the view read as they would in branches of their own."""

import random

import pytest

from assay.bronze import row_views
from support.sandbox import column, workbook

COLUMNS = [
    column("id", "integer"),
    column("amount", "numeric(9, 3)"),
    column("twice", "integer", expression="2 * id::int"),
    column("region", "varchar"),
]
OTHERS = ["Note", "note", "it's", '"', "_line", "layout", "cells", "é\\", "x", "X "]


def everything(box, monkeypatch, most_own):
    monkeypatch.setattr(row_views, "MOST_OWN_BRANCHES", most_own)
    box.forget()
    box.build()
    [(sql,)] = box.rows(
        "select sql from duckdb_views() where view_name = 'f' and sql like '%_cells%'"
    )
    return "file_index" in sql, [
        box.rows(f"select cast(r as varchar) from (select {listed} from {name}) as r order by 1")
        for name, listed in [
            ("bronze.f", "columns(lambda name: name not like ':%')"),
            ("staging._fates_f", "*"),
        ]
    ]


@pytest.mark.parametrize("unknown_fields", ["allow", "quarantine"])
def test_random_headers_give_the_same_records(box, monkeypatch, unknown_fields):
    pick = random.Random(3)
    monkeypatch.setattr(row_views, "_FILES_IN_SCAN", 4)
    box.contract("f", COLUMNS, key=["id"], unknown_fields=unknown_fields)
    for day in range(14):
        names = ["id", *pick.sample(["amount", "Region", *OTHERS], pick.randint(1, 5))]
        pick.shuffle(names)
        cells = {"amount": ["1.250", "7", "x"], "id": [day, 100 + day]}
        rows = [[pick.choice(cells.get(name, ["", "a"])) for name in names] for _ in range(3)]
        name = f"{pick.choice(['', 'region=eu/'])}{day}"
        if day % 4 == 0:
            box.deliver("f", f"{name}.xlsx", workbook(data=[names, *rows]))
        else:
            quoted = [
                ",".join(f'"{str(c).replace(chr(34), 2 * chr(34))}"' for c in r)
                for r in [names, *rows]
            ]
            box.deliver("f", f"{name}.csv", "\n".join([*quoted, "1,2,3,4,5,6,7,8,9\n"]))

    shares, shared = everything(box, monkeypatch, 0)
    is_shared, own = everything(box, monkeypatch, 100)

    assert (shares, is_shared) == (True, False)
    assert shared == own
    assert len(shared[1]) == 14 * 3 + 10


def test_a_delivery_that_was_read_again_is_not_doubled(box, monkeypatch):
    monkeypatch.setattr(row_views, "MOST_OWN_BRANCHES", 0)
    box.contract("f", COLUMNS[:2], key=["id"])
    box.deliver("f", "1.csv", "id,amount\n1,5\n2,6\n")
    box.deliver("f", "2.csv", "amount,id\n7,3\n8,4\n")
    box.build()
    box.contract("f", COLUMNS[:2], key=["id"], format={"footer_rows": 1})

    assert box.assay("reread", "f").code == 0

    assert box.build().rows("select id, amount from bronze.f order by id") == [
        ("1", "5"),
        ("3", "7"),
    ]
