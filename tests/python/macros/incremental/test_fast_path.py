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


@pytest.mark.parametrize("format_", [{}, {"date": "%Y%m%d", "null_values": ["0"]}])
def test_a_json_value_of_another_kind_is_not_taken_for_a_string(box, format_):
    enums = {"plain": ["new", "New", "it's", ""], "digit": ["1"], "truth": ["true"]}
    enums |= {"list": ["[]"], "tall": ["a\nb"]}
    columns = [column(name, "varchar", enum=allowed) for name, allowed in enums.items()]
    columns += [column("day", "date"), column("warned", "varchar", enum=["new"], warn=["enum"])]
    box.contract("f", columns, format=format_)
    values = [1, 0, True, [], {}, None, 20250102, "20250102", "2025-01-02", "NEW", "old"]
    values += [value for allowed in enums.values() for value in allowed]
    names = [*enums, "day", "warned"]
    box.deliver("f", "1.jsonl", json_lines(*({name: one} for name in names for one in values)))
    box.deliver("f", "2.csv", 'warned,plain\nNEW,NEW\nold,New\nnew,it\'s\nnew,"a,""b"\n')

    general, _ = staged(box, 10**9)
    quick, count_plain = staged(box, 0)
    assert quick == general and count_plain > 15
    assert box.rows("select distinct typeof(plain) from silver.f") == [("VARCHAR",)]


def test_a_rejected_row_of_a_large_file_keeps_its_cells_in_the_order_of_the_header(box):
    box.contract("f", [column("id", "integer"), column("name", "varchar")])
    box.deliver("f", "1.csv", "Name,ID\n" + "a,1\n" * 50_000 + " b ,x\n")
    box.deliver("f", "2.csv", "id,other,name\n" + "1,,a\n" * 50_000 + "y,z,c\n")

    assert box.build().rows("select _raw from quarantine.f order by _sequence") == [
        ('{"Name":" b ","ID":"x"}',),
        ('{"id":"y","other":"z","name":"c"}',),
    ]
    assert box.runner.statements["stg_f"].count("select * replace ([") == 1
