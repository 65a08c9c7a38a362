"""Which names correct which."""

import random

import pytest

from assay.bronze.names import natural_key
from assay.bronze.revisions import after_originals, corrects


@pytest.mark.parametrize(
    ("name", "original"),
    [
        ("March_FIXED.xlsx", "march.csv"),
        ("corrected/2026-03.csv.gz", "archive/2026-03.csv"),
        ("final 2026-03-01 (rev2).csv", "2026-03-01.csv"),
        ("costs_fix2.csv", "costs.csv"),
        ("costs_final.csv", "costs_prelim.csv"),
        ("costs_v2.csv", "costs_v2_draft.csv"),
        ("costs.v2.csv", "costs.csv"),
        ("pay_final_5-31-2026.csv", "pay_5-31-2026.csv"),
        ("costs_final.eu.csv", "costs.eu.csv"),
    ],
)
def test_names_of_corrections(name, original):
    assert (corrects(name, original), corrects(original, name)) == (True, False)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("v2/costs.csv", "costs.csv"),
        ("prefix_costs.csv", "costs.csv"),
        ("fixtures.csv", "tures.csv"),
        ("costs_v2026.csv", "costs.csv"),
        ("rev26_q1.csv", "rev25_q1.csv"),
        ("costs (1).csv", "costs.csv"),
        ("costs.xlsx", "costs.csv"),
        ("pay_final_7-31-2026.csv", "pay_final_5-31-2026.csv"),
        ("costs_final.eu.csv", "costs.us.csv"),
    ],
)
def test_names_that_are_no_corrections(name, other):
    assert not corrects(name, other)


def test_revisions_come_in_their_order():
    marks = ["", "-fixed", "-fixed2", "_v2", "_v2_final", "_v3", "_v10", "_final", "_final_v2"]
    ordered = [f"a{mark}.csv" for mark in marks]
    assert after_originals(random.Random(0).sample(ordered, len(ordered)), str) == ordered


@pytest.mark.parametrize(
    "ordered",
    [
        ["s_2026-03-01", "s_fixed_2026-03-01", "s_2026-03-02"],
        ["s_v1_2026-03-01", "s_v2_2026-03-01", "s_v2_2026-03-02", "s_v1_2026-03-03"],
        ["2026-03-01_08", "corrected/2026-03-01_08", "2026-03-01_09"],
        ["2026-03-01_v1_part1", "2026-03-01_v1_part2", "2026-03-01_v2_part1"],
        ["2026-03-01_prelim", "2026-03-01_final", "2026-03-02_prelim"],
        ["v2/2026-03-01", "v2/2026-03-01-fixed", "v1/2026-03-02"],
    ],
)
def test_dated_revisions_come_day_by_day(ordered):
    assert after_originals(sorted(ordered, key=natural_key), str) == ordered


def test_a_correction_waits_only_for_its_original():
    given = ["corrected/b", "a", "b", "c_v1_part1", "c_v1_part2", "c_v2_part1"]
    assert after_originals(given, str) == ["a", "b", "corrected/b", *given[3:]]
