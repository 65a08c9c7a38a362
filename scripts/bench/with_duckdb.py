"""The floor: DuckDB loads the file into a typed table and checks nothing."""

import sys
from pathlib import Path

import duckdb

_TYPES = {
    "order_id": "bigint",
    "customer_id": "bigint",
    "status": "varchar",
    "amount": "numeric(12, 2)",
    "currency": "varchar",
    "quantity": "integer",
    "ordered_at": "timestamptz",
    "updated_at": "timestamptz",
}


def main(file: Path, folder: Path) -> None:
    reader = "read_csv($1, header = true" if file.suffix == ".csv" else "read_ndjson($1"
    with duckdb.connect(folder / "floor.duckdb") as connection:
        connection.execute(
            f"create table orders as from {reader}, columns = {_TYPES}, ignore_errors = true)",
            [str(file)],
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
