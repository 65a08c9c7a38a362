"""A dot that may mark thousands is never taken for a decimal point without a word."""

import random
from decimal import Decimal

import pytest

from assay.health.state import load_health
from support.health import status
from support.sandbox import column

ID, AMOUNT = column("id", "integer"), column("amount", "numeric(12, 3)")


def lines(cells, first=0):
    return "".join(f"{n};{cell}\n" for n, cell in enumerate(cells, first))


def guess(box):
    texts = [notice["text"] for notice in status(box.build())["f"]["notices"]]
    return next((text for text in texts if "the dot in" in text), "")


@pytest.mark.parametrize("stray", ["12,50", "31.12.2025", "ca. 1.5"])
def test_one_stray_cell_does_not_hide_the_guess(box, stray):
    box.contract("f", [ID, AMOUNT])
    box.deliver("f", "a.csv", "id;amount\n" + lines(["1.500"] * 5 + [stray]))
    told = guess(box)
    assert ("amount of a.csv" in told, "a decimal comma" in told) == (True, stray == "12,50")


@pytest.mark.parametrize(("tail", "is_told"), [(["5,77", "6,25"], True), (["5.77"], False)])
def test_a_guess_stands_until_the_rest_of_a_growing_file_bears_it_out(box, tail, is_told):
    box.contract("f", [ID, AMOUNT])
    start = "id;amount\n" + lines(["1.000", "2.500"])
    box.deliver("f", "a.csv", start)
    box.build().deliver("f", "a.csv", start + lines(tail, 2))
    assert bool(guess(box)) == is_told


def test_an_expression_over_two_fields_is_a_guess_too(box):
    box.contract("f", [ID, column("amount", "numeric(12, 3)", expression="coalesce(net, gross)")])
    box.deliver("f", "a.csv", "id;net;gross\n1;1.000;\n2;;2.500\n")
    assert "the dot in amount of a.csv" in guess(box)


def test_a_guess_is_told_exactly_where_a_dot_became_a_point_with_no_other_to_show_it(box):
    """The notice counts the clues by itself, so it must agree with the macros that read them."""
    box.contract("f", [ID, AMOUNT, column("other", "numeric(12, 3)")])
    chance, points = random.Random(1), {"2.5", "1,234.50", "1,234,567"}
    cells = ["1.500"] * 6 + ["7", "7", "3,5", "4,25", "1.234,5", "1,250", "1.2.3", *sorted(points)]
    files = {}
    for n in range(150):
        rows = [chance.choices(chance.sample(cells, 3), k=2) for _ in range(chance.randint(1, 8))]
        files[f"{n}.csv"] = rows
        content = lines(map(";".join, rows), 10 * n)
        box.deliver("f", f"{n}.csv", "id;amount;other\n" + content)
    box.build()
    read = box.rows("select _delivery, amount, other from staging.f")
    as_points = {name for name, *values in read if Decimal("1.5") in values}
    shown = {name for name, rows in files.items() if any(points & set(row) for row in rows)}
    told = set(load_health(box.project).feeds[0].dots.deliveries)
    assert as_points - shown <= told <= as_points
    assert min(len(as_points - shown), len(as_points - told)) > 10
