"""Marks in numbers, and the order of day and month, are settled for each column of a delivery."""

import re

import pytest
import yaml

from support.health import status
from support.quick import quick_sandbox
from support.sandbox import column

TYPE, AMBIGUOUS = "type", "ambiguous"
TYPES = {
    "n": "numeric(12, 3)",
    "i": "integer",
    "f": "double",
    "d": "date",
    "ts": "timestamp",
    "tz": "timestamptz",
    "t": "time",
}
# fmt: off
COLUMNS = [
    ("n", {"5,77": "5.770", "333.620,93": "333620.930", "1.200": "1200.000", "1,234": "1.234", "7": "7.000"}),
    ("n", {"12.50": "12.500", "1,234.5": "1234.500", "1,234": "1234.000", "1.200": "1.200", "1,23,456": "123456.000"}),
    ("n", {"12.50": "12.500", "13.75": "13.750", "1,5": TYPE, "1.200": "1.200"}),
    ("n", {"5,77": "5.770", "6,5": "6.500", "12.50": TYPE}),
    ("n", {"1.200": "1.200", "3": "3.000"}),
    ("n", {"1,234": AMBIGUOUS, "3": "3.000", "1.200": "1.200"}),
    ("n", {"5,77": "5.770", "1.200": "1200.000"}),
    ("n", {"1.250": AMBIGUOUS, "2.500": AMBIGUOUS, "1,5": "1.500"}),
    ("n", {f"{n}.125": f"{n}.125" for n in range(1, 6)} | {"1,5": TYPE}),
    ("n", {"1,250": AMBIGUOUS, "2,500": AMBIGUOUS, "1.5": "1.500"}),
    ("n", {"1.5": "1.500", "2.5": "2.500", "3.5": "3.500", "1,5": TYPE, "2,5": TYPE, "1.200": AMBIGUOUS}),
    ("n", {"1 234,5": "1234.500", "1\u00a0234\u00a0567": "1234567.000", "-0,500": "-0.500", "12 34": TYPE, "1,5E2": "150.000"}),
    ("n", {"1'234.50": "1234.500", "1,2,3": TYPE, "n.a.": TYPE, ",": TYPE, "1.2.3": TYPE}),
    ("n", {"(30.00)": "-30.000", "(1,200.00)": "-1200.000", "\u22125.50": "-5.500", "7.25-": "-7.250", "(-1)": TYPE, "-1-": TYPE, "(1": TYPE}),
    ("n", {"30,00-": "-30.000", "1.200,00-": "-1200.000", "1.200-": "-1200.000", "4,5\u2212": "-4.500", "$4,50": TYPE}),
    ("i", {"1.234.567": "1234567", "2.000.000": "2000000", "1.000": "1000", "17850,0": "17850", "1,5": TYPE}),
    ("i", {"1,000": AMBIGUOUS, "7": "7"}),
    ("f", {"0,1": "0.1", "-1.000,25": "-1000.25", "NaN": TYPE}),
    ("d", {"25/12/2025": "2025-12-25", "13/1/2025": "2025-01-13", "03/01/2025": "2025-01-03", "12/25/2025": TYPE, "2025-02-01": "2025-02-01"}),
    ("d", {"12/25/2025": "2025-12-25", "1/13/2025": "2025-01-13", "03/01/2025": "2025-03-01"}),
    ("d", {"25.12.2025": "2025-12-25", "25. 12. 2025": "2025-12-25", "03.01.2025": AMBIGUOUS, "05.05.2025": "2025-05-05"}),
    ("d", {"25-12-2025": "2025-12-25", "31-02-2025": TYPE, "03-01-2025": AMBIGUOUS}),
    ("d", {"25/12/2025": "2025-12-25", "26/12/2025": "2025-12-26", "12/25/2025": "2025-12-25", "12/26/2025": "2025-12-26", "03/01/2025": AMBIGUOUS}),
    ("d", {"5 Jan 2025": "2025-01-05", "05-JAN-2025": "2025-01-05", "January 5, 2025": "2025-01-05", "5 Sept 2025": "2025-09-05", "05JAN2025": "2025-01-05"}),
    ("d", {"2025/1/5": "2025-01-05", "2025.01.05": "2025-01-05", "20250105": "2025-01-05", "25/12/25": TYPE, "45662": TYPE, "5 Foo 2025": TYPE}),
    ("d", {"25/12/2025 00:00": "2025-12-25", "25/12/2025 10:00": TYPE, "1/13/2025 12:00:00 AM": "2025-01-13"}),
    ("ts", {"12/13/2010 8:26": "2010-12-13 08:26:00", "12/14/2010 12:05:09 PM": "2010-12-14 12:05:09", "12/1/2010, 8:26 pm": "2010-12-01 20:26:00", "12/1/2010 13:00 PM": TYPE}),
    ("ts", {"25/12/2025 10:00": "2025-12-25 10:00:00", "25/12/2025 11:00": "2025-12-25 11:00:00", "03/01/2025 10:00": AMBIGUOUS}),
    ("tz", {"25/12/2025 10:00 +01:00": "2025-12-25 09:00:00+00", "25/12/2025 10:00": AMBIGUOUS}),
    ("t", {"5:30 PM": "17:30:00", "12:00:01 am": "00:00:01", "0:30 PM": TYPE}),
]
# fmt: on
pytestmark = pytest.mark.xdist_group("spellings")


def table(name, values):
    return f"{name}\tother\n" + "".join(f"{value}\tx\n" for value in values)


def read(box, name, where="true"):
    sql = f"select coalesce(_violations[1].rule, cast({name} as varchar)) from staging.f where {where}"
    return [value for (value,) in box.rows(f"{sql} order by _sequence, _line")]


@pytest.fixture(scope="module", params=[0, 12], ids=["narrow", "wide"])
def judged(tmp_path_factory, request):
    """Many columns of one kind are respelled as a list."""
    box = quick_sandbox(tmp_path_factory.mktemp("spellings"))
    more = {f"{type_}_{n}": type_ for n in range(request.param) for type_ in ("date", "bigint")}
    box.contract("f", [column(*pair) for pair in (more | TYPES).items()], unknown_fields="allow")
    for at, (name, values) in enumerate(COLUMNS):
        box.deliver("f", f"{at}.tsv", table(name, values))
    return box.build()


@pytest.mark.parametrize("at", range(len(COLUMNS)))
def test_a_column_is_read_the_one_way_that_its_values_allow(judged, at):
    name, expected = COLUMNS[at]
    assert (
        dict(zip(expected, read(judged, name, f"_delivery = '{at}.tsv'"), strict=True)) == expected
    )


@pytest.mark.parametrize(
    ("type_", "value", "readings"),
    [
        ("numeric(9, 3)", "1,234", ["1234.000", "1.234"]),
        ("date", "03.01.2025", ["2025-01-03", "2025-03-01"]),
        ("timestamp", "3/1/2025 5:30:09 PM", ["2025-01-03 17:30:09", "2025-03-01 17:30:09"]),
        (
            "timestamptz",
            "03-01-2025 17:30:00.5+01:00",
            ["2025-01-03 16:30:00.5+00", "2025-03-01 16:30:00.5+00"],
        ),
    ],
)
def test_each_line_that_the_message_offers_settles_it(box, type_, value, readings):
    box.contract("f", [column("v", type_), column("other", "varchar")])
    box.deliver("f", "a.tsv", table("v", [value]))
    [(message,)] = box.build().rows("select message from audit.violations")
    for line, reading in zip(re.findall("`(.*?)`", message), readings, strict=True):
        box.contract("f", [column("v", type_), column("other", "varchar")], **yaml.safe_load(line))
        assert read(box.build(), "v") == [reading]


@pytest.mark.parametrize("delivery", ["changes", "snapshot"])
def test_a_tail_or_a_changed_row_is_read_like_the_rest_of_its_file(box, delivery):
    box.contract("f", [column("n", "numeric(9, 3)"), column("other", "varchar")], delivery=delivery)
    for values in (["5,77", "6,5"], ["5,77", "6,5", "1.000"]):
        box.deliver("f", "a.tsv", table("n", values))
        box.build()
    box.deliver("f", "b.tsv", table("n", ["2.000", "3"]))
    expected = ["5.770", "6.500", "1000.000", "2.000", "3.000"]
    assert (read(box.build(), "n"), box.judged["f"]) == (expected, "insert")
    box.forget()
    assert read(box.build(), "n") == expected


def test_the_result_of_an_expression_is_settled_and_json_numbers_are_not(box):
    cleaned = column("n", "numeric(9, 3)", expression="replace(n, ' EUR', '')")
    box.contract("f", [cleaned, column("other", "numeric(9, 3)")])
    box.deliver(
        "f",
        "a.jsonl",
        "".join(f'{{"n": "{n} EUR", "other": 1.234}}\n' for n in ("5,7", "6,5", "1.000")),
    )
    assert read(box.build(), "n") == ["5.700", "6.500", "1000.000"]
    assert read(box, "other") == ["1.234"] * 3


def test_a_column_with_no_evidence_of_its_own_follows_its_file(box):
    box.contract("f", [column("n", "numeric(9, 3)"), column("other", "numeric(9, 2)")])
    box.deliver("f", "1.csv", "other;n\n17,80;850\n2.000,00;12.000\n")
    box.deliver("f", "2.csv", "other;n\n17.80;1,234\n2.5;12.000\n")
    box.deliver("f", "3.csv", "other;n\n17,80;1.5\n2,5;12.000\n")
    assert read(box.build(), "n") == [
        "850.000",
        "12000.000",
        "1234.000",
        "12.000",
        "1.500",
        "12.000",
    ]


def test_dots_with_no_evidence_are_called_a_guess_until_the_contract_settles_it(box):
    columns = [column("n", "numeric(9, 3)"), column("other", "varchar")]
    box.contract("f", columns)
    box.deliver("f", "dots.tsv", table("n", ["23.824", "450"]))
    box.deliver("f", "proven.tsv", table("n", ["23.824", "0.5"]))
    assert read(box.build(), "n")[0] == "23.824"
    [notice] = status(box)["f"]["notices"]
    assert "the dot in n of dots.tsv is" in notice["text"]
    assert "format.decimal" in "".join(box.build().said)
    box.contract("f", columns, format={"decimal": "."})
    assert status(box.build())["f"]["notices"] == []


def test_a_snapshot_is_read_by_the_evidence_of_its_whole_file(box):
    columns = [column("id", "integer"), column("n", "numeric(9, 2)")]
    box.contract("f", columns, key=["id"], delivery="snapshot")
    for day, (rows, first) in enumerate([("", 1), ("2;5,77\n", 1000), ("2;5,77\n3;6\n", 1000)]):
        box.deliver("f", f"{day}.csv", "id;n\n1;1.000\n" + rows)
        assert box.build().silver("f", "id, n")[0] == (1, first)


@pytest.mark.parametrize(
    ("type_", "value", "cause", "expected"),
    [
        ("numeric(9, 2)", "($1,200.00)", "sign", "-1200.00"),
        ("numeric(9, 2)", "12.5 %", "sign", "12.50"),
        ("timestamp", "2025-01-13 10:00:00.1234567", "7 digits", "2025-01-13 10:00:00.123456"),
    ],
)
def test_the_expression_that_a_message_offers_reads_the_value(box, type_, value, cause, expected):
    box.contract("f", [column("v", type_), column("other", "varchar")])
    box.deliver("f", "a.tsv", table("v", [value]))
    [message] = box.build().messages("f")
    assert cause in message
    rule = yaml.safe_load(re.findall("`(expression: .*?)`", message)[0])
    box.contract("f", [column("v", type_, **rule), column("other", "varchar")])
    assert read(box.build(), "v") == [expected]


def test_a_months_name_in_json_is_read_as_in_csv(box):
    box.contract("f", [column("d", "date")])
    box.deliver("f", "a.json", '[{"d": "Jun 12 1998"}, {"d": "7 Aug 1998"}, {"d": "Foo 7 1998"}]')
    assert read(box.build(), "d") == ["1998-06-12", "1998-08-07", TYPE]
