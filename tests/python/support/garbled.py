"""A feed of values that are made to tell the fast path from the rules."""

import csv
import io
import random

import pyarrow as pa

from support.sandbox import column, json_lines

FORMATS = [{}, {"decimal": ",", "null_values": ["NA", "10", "\t", " 7"]}]
USUAL = {
    "bigint": ["7", "-120", "9223372036854775807", "1000"],
    "utinyint": ["255", "10"],
    "numeric(6, 2)": ["12.50", "-0.5", "9999.99", "1", "0.05"],
    "numeric(9, 3)": ["1.200", "12.5", "100"],
    "double": ["0.1", "-1e3", "1.250"],
    "boolean": ["true", "0"],
    "varchar(4)": ["new", "NA", "a b", "\t"],
    "date": ["2024-02-29", "2025-01-13"],
    "timestamp": ["2025-01-02 03:04:05"],
    "timestamptz": ["2024-02-29T23:59:59Z", "2025-10-01T00:00:00Z", "2025-01-02T03:04:05+01:00"],
}
NOISE = "0123456789" * 2 + " .-+:eETZtz_x/\t\u00a0\u0667"


def garbled(pick, text, noise):
    for _ in range(pick.choice([0, 0, 1, 1, 2])):
        at = pick.randint(0, len(text))
        text = text[:at] + pick.choice(["", *noise]) + text[at + pick.randint(0, 1) :]
    return text


def as_csv(rows, names):
    text = io.StringIO()
    writer = csv.DictWriter(text, names)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def deliver_garbled(box, format_, count=100):
    pick, names = random.Random(8), [f"c{at}" for at in range(len(USUAL))]
    rules = {"bigint": {"minimum": -200}, "utinyint": {"maximum": 250, "warn": ["maximum"]}}
    columns = [
        column(name, type_, **rules.get(type_, {}))
        for name, type_ in zip(names, USUAL, strict=True)
    ]
    box.contract("f", columns, format=format_, checks={"not_six": "c1 % 10 <> 6"})

    def records(count, noise):
        for name, values in zip(names, USUAL.values(), strict=True):
            yield from ({name: garbled(pick, pick.choice(values), noise)} for _ in range(count))

    box.deliver("f", "points.csv", as_csv(records(5 * count, NOISE), names))
    box.deliver("f", "strays.csv", as_csv(records(count, NOISE + ","), names))
    box.deliver(
        "f", "commas.csv", as_csv([{"c3": v} for v in ("5,77", "6,5", "1.200", "3")], names)
    )
    box.deliver("f", "strings.jsonl", json_lines(*records(count, NOISE)))
    bare = (f'{{"{k}": {v}}}' for record in records(count, NOISE) for k, v in record.items())
    box.deliver("f", "numbers.jsonl", json_lines(*bare))
    box.deliver("f", "typed.parquet", pa.table({"c0": [1, -300], "c2": [1.5, 1.005]}))
