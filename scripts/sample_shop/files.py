"""Writes records in each producer's format, and lists the faults that were put in them."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

LABEL_COLUMNS = ["feed", "delivery", "line", "label", "fate", "rule"]


@dataclass(frozen=True, slots=True)
class Record:
    values: Any
    """A dict, or the exact text of a line."""
    label: str = ""
    fate: str = ""
    rule: str = ""

    def labelled(self, label: str, fate: str) -> "Record":
        return self if self.label else replace(self, label=label, fate=fate)

    def broken(self, label: str, rule: str, **changes: object) -> "Record":
        return Record(self.values | changes, label, "quarantined", rule)


def money(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def write(
    file: Path, records: Sequence[Record], schema: pa.Schema = None
) -> Iterator[list[object]]:
    """Write one delivery, and give a row of LABEL_COLUMNS for each labelled record."""
    file.parent.mkdir(parents=True, exist_ok=True)
    rows = [record.values for record in records]
    if file.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows, schema), file)
    else:
        with file.open("w", encoding="utf-8", newline="") as out:
            if file.suffix == ".csv":
                writer = csv.writer(out, lineterminator="\n")
                writer.writerow(schema.names)
                for row in rows:
                    writer.writerow(
                        row.split(",") if isinstance(row, str) else map(row.get, schema.names)
                    )
            else:
                out.writelines(f"{row if isinstance(row, str) else as_json(row)}\n" for row in rows)
    first_line = 2 if file.suffix == ".csv" else 1
    return (
        [file.parent.name, file.name, line, record.label, record.fate, record.rule]
        for line, record in enumerate(records, first_line)
        if record.label
    )


def as_json(values: object) -> str:
    return json.dumps(values, separators=(",", ":"), ensure_ascii=False, default=float)
