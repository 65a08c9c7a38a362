"""What a snapshot's columns show of their decimal marks, and of the order of day and month.

A row that has not changed is judged only once. So when that evidence changes, and a cell such as
1.000 depends on it, the snapshot is stored whole, and each row is read by its own file.
"""

from functools import cache

import duckdb

from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.core.sql import identifier, read_parquet
from assay.landing.parts import Part, Pending

_TWO_READINGS = {
    "number": r"^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$",
    "date": r"^\s*[0-9]{1,2}[-./] ?[0-9]{1,2}[-./] ?[0-9]{4}",
}


def spellings_in(pending: Pending, snapshot: Part, contract: Contract) -> dict[str, str] | None:
    """As `Delivery.spellings`. What the contract states needs no evidence."""
    format_ = contract.format
    is_stated = {
        "number": macros.stated_decimal(format_),
        "date": format_.date and format_.timestamp,
    }
    kinds = [kind for kind in _TWO_READINGS if not is_stated[kind]]
    types = snapshot.column_types
    texts = [c for c, name in snapshot.header.items() if types.get(name, "VARCHAR") == "VARCHAR"]
    if not (texts and snapshot.count_rows and kinds):
        return {} if kinds else None
    rows, pairs = read_parquet([snapshot.file]), [(k, c) for k in kinds for c in texts]
    tests = [f"bool_or(regexp_matches({identifier(c)}, '{_TWO_READINGS[k]}'))" for k, c in pairs]
    [answers] = pending.database.execute(f"select {', '.join(tests)} from {rows}").fetchall()
    open_pairs = [pair for pair, has_any in zip(pairs, answers, strict=True) if has_any]
    # A column of numbers may follow the others of its file.
    has_numbers = any(kind == "number" for kind, _ in open_pairs)
    return {
        f"{kind} {snapshot.header[column]}": _locale(kind, identifier(column), rows)
        for kind, column in pairs
        if (kind, column) in open_pairs or (kind == "number" and has_numbers)
    }


def reads_otherwise(earlier: dict[str, str] | None, now: dict[str, str] | None) -> bool:
    return bool(now) and earlier != {} and earlier != now


def _locale(kind: str, column: str, rows: str) -> str:
    text = f"trim({column})" if kind == "date" else f"regexp_extract({column}, '[0-9].*[0-9]')"
    [(locale,)] = (
        _connection()
        .execute(f"""
        select assay_{kind}_locale(tally) from (
            select assay_{kind}_tally(evidence, text) as tally from (
                select text, assay_{kind}_evidence(text, 'cell') as evidence
                from (select {text} as text from {rows})
            )
        )
    """)
        .fetchall()
    )
    return str(locale)


@cache
def _connection() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    connection.execute(macros.create_functions_sql())
    return connection
