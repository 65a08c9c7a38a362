"""What a reader does only for a large file gives the same records."""

import random

import pyarrow.parquet as pq
import pytest

from assay.landing import parts
from assay.landing.readers.csv import reader
from assay.landing.readers.json import strictness
from assay.landing.readers.reading import batch
from support.sandbox import column, json_lines


def garbled(pick, text, noise):
    for _ in range(pick.choice([0, 0, 1, 1, 2])):
        at = pick.randint(0, len(text))
        text = text[:at] + pick.choice(["", *noise]) + text[at + pick.randint(0, 1) :]
    return text


def test_a_json_record_like_the_first_ones_is_checked_as_strictly(monkeypatch):
    pick, usual = random.Random(8), '{"id":12,"a":{"b":"x\\u00e9\\n","c":[1.5,null]},"d":true}'
    texts = [usual] * 100 + [
        garbled(pick, usual, '0123456789,:"\\{}[]eEabd. \tu') for _ in range(4000)
    ]
    texts += [usual.replace("12", number) for number in ("012", "1.", "NaN", "1" * 16, "1e400")]
    texts += [usual.replace("00e9", "d800"), usual.replace('"d"', '"id"')]
    records = batch(range(len(texts)), texts, None, [])

    def checked(least):
        monkeypatch.setattr(strictness, "_LEAST_TO_SAMPLE", least)
        checker = strictness.Checker()
        return checker.checked(records).to_pylist(), checker.contents

    assert checked(0) == checked(10**9)
    assert 1000 < sum(row["_fault"] is None for row in checked(0)[0]) < 3500


def test_records_of_a_shape_that_starts_late_are_not_all_parsed(monkeypatch):
    checker, parse, counts = strictness.Checker(), strictness.Checker._parsed, []
    monkeypatch.setattr(checker, "_parsed", lambda r: counts.append(len(r)) or parse(checker, r))
    for late in ('{"a":{"b":1}}', '{"c":12345678901234567}'):
        texts = ['{"a":1}'] * 3000 + [late] * 3000 + ['{"a":1,"a":2}']
        faults = checker.checked(batch(range(len(texts)), texts, None, []))["_fault"]
        assert faults.null_count == 6000 and "given twice" in faults[-1].as_py()
    assert sum(counts) < 200
    assert list(checker.contents.members) == ["a", "c"] and checker.contents.has_long_numbers


def test_a_late_long_number_or_key_in_a_large_json_file_is_still_seen(box):
    box.contract("f", [column("n", "numeric(20, 2)")])
    box.deliver("f", "a.jsonl", json_lines(*[{"n": 1}] * 2000, '{"n": 12345678901234567.89}'))
    box.deliver("f", "b.jsonl", json_lines(*[{"n": 1}] * 2000, {"n": 1, "m": 2}))
    assert box.build().rows("select cast(max(n) as varchar) from silver.f") == [
        ("12345678901234567.89",)
    ]
    assert box.faults("f") == [("b.jsonl", 2001, "unknown_field", "m")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_csv_block_read_in_halves_and_stored_in_groups_keeps_its_lines(box, monkeypatch, end):
    monkeypatch.setattr(reader, "_LEAST_TO_HALVE", 0)
    monkeypatch.setattr(parts, "_ROW_GROUP_ROWS", 7)
    box.contract("f", [column("line", "integer"), column("pad", "varchar")])
    for width in range(12):
        lines = ["line,pad", *(f"{n},{'x' * width * (n == 2)}" for n in range(2, 22))]
        box.deliver("f", f"{width}.csv", end.join(lines) + end)
    assert box.build().rows("select count(*), bool_and(line = _line) from silver.f") == [
        (240, True)
    ]
    [stored] = box.project.bronze.rglob("*.parquet")
    assert pq.read_metadata(stored).num_row_groups == 35
