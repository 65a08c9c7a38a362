"""The fast path stages what the rules do."""

import pytest

from support.garbled import FORMATS, deliver_garbled
from support.quick import FAST_PATH_MIN_ROWS
from support.sandbox import column, json_lines


def staged(box, least):
    box.variables[FAST_PATH_MIN_ROWS] = least
    box.forget()
    rows = box.build().rows(
        "select cast(s as varchar) from staging.f as s order by _sequence, _line"
    )
    plain = "select sum(estimated_size) from duckdb_tables() where table_name like '%:plain'"
    return rows, box.rows(plain)[0][0]


@pytest.mark.parametrize("format_", FORMATS)
def test_the_fast_path_stages_every_record_as_the_rules_do(box, format_):
    deliver_garbled(box, format_)

    general, unused = staged(box, 10**9)
    quick, count_plain = staged(box, 0)
    assert quick == general
    assert unused is None and len(general) / 10 < count_plain < len(general) * 0.9


def test_it_takes_each_record_once_from_a_large_branch_and_small_ones_around_a_doubtful_file(box):
    box.contract("f", [column("id", "integer"), column("amount", "numeric(9, 3)")])
    box.deliver("f", "1.csv", "id,amount\n" + "1,1.5\n" * 50_000 + "x,1.5\n")
    box.deliver("f", "2.csv", 'id,amount\n2,"1,25"\n2,1.200\n')
    box.deliver("f", "3.csv", "amount,id\n3.5,3\n")
    box.deliver("f", "4.jsonl", json_lines({"id": 4, "amount": 4.5}, {"id": "4"}, {"id": [4]}))

    assert box.build().rows(
        "select id, sum(amount)::double from silver.f group by id order by id"
    ) == [
        (1, 75_000),
        (2, 1201.25),
        (3, 3.5),
        (4, 4.5),
    ]
    assert box.ledger("f") == {"landed": 50_007, "current": 50_004, "quarantined": 3}
    assert box.runner.statements["stg_f"].count('":branch" in') == 4
