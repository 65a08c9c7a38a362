"""Read-only queries on published gold or on the build database."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TextIO

import duckdb
from tabulate import tabulate

from assay.core.errors import AssayError
from assay.core.project import Project
from assay.core.spreadsheets import escape_formula
from assay.core.wording import counted, printable
from assay.engines.database_files import (
    attach_others,
    cannot_open,
    damaged,
    shows_damage,
    target_database,
)

Format = Literal["table", "csv", "json"]

_MOST_TABLE_ROWS = 1000
_NOT_JSON = {None: "null"} | {name: f'"{name}"' for name in ("NaN", "Infinity", "-Infinity")}
_READING = {duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN}


def run_query(project: Project, sql: str, on_build: bool, format_: Format, out: TextIO) -> None:
    database = target_database(project) if on_build else project.gold_database
    try:
        with _connect(project, database) as connection:
            if on_build:
                attach_others(connection, project)
            statements = connection.extract_statements(sql)
            if len(statements) != 1 or statements[0].type not in _READING:
                raise AssayError("`assay query` is read-only, and takes one SELECT statement.")
            result = connection.sql(sql)
            {"table": _print_table, "csv": _print_csv, "json": _print_json}[format_](result, out)
    except duckdb.CatalogException as error:
        hint = "" if on_build else "\nThis is published gold. For the other layers, add --build."
        raise AssayError(f"{error}{hint}") from None
    except duckdb.Error as error:
        if isinstance(error, duckdb.IOException) and str(project.bronze) in str(error):
            raise AssayError(
                f"{error}\nBronze is not as the last build saw it, as after an erasure. "
                "Run `dbt build`."
            ) from None
        raise damaged(project, database) if shows_damage(error) else AssayError(error) from None


@contextmanager
def _connect(project: Project, database: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    if not database.exists():
        raise AssayError(f"{project.shown(database)} does not exist yet. Run `dbt build`.")
    if database == project.gold_database and Path(f"{database}.wal").exists():
        raise AssayError(
            f"Someone has written to {project.shown(database)}, which left a .wal file beside it. "
            "Run `dbt build` to publish it again."
        )
    try:
        connection = duckdb.connect(database, read_only=True)
    except duckdb.IOException as error:
        raise cannot_open(project, database, error) from None
    with connection:
        connection.execute("set TimeZone = 'UTC'")
        yield connection


def _each_column(result: duckdb.DuckDBPyRelation, template: str) -> duckdb.DuckDBPyRelation:
    columns = (template.format(f"#{position + 1}") for position in range(len(result.columns)))
    return result.select(", ".join(columns))


def _texts(result: duckdb.DuckDBPyRelation) -> Iterator[tuple[str | None, ...]]:
    """Each value as DuckDB prints it, so that none passes through a Python float."""
    texts = _each_column(result, "cast({} as varchar)")
    for rows in texts.to_arrow_reader(10_000):
        yield from zip(*(column.to_pylist() for column in rows.columns), strict=True)


def _is_number(result: duckdb.DuckDBPyRelation) -> list[bool]:
    names = ("int", "integer", "decimal", "double", "float")
    return [type_.id.endswith(names) for type_ in result.types]


def _print_table(result: duckdb.DuckDBPyRelation, out: TextIO) -> None:
    rows = list(_texts(result.limit(_MOST_TABLE_ROWS + 1)))
    shown = [["NULL" if text is None else printable(text) for text in row] for row in rows]
    aligns = ["right" if is_number else "left" for is_number in _is_number(result)]
    table = tabulate(
        shown[:_MOST_TABLE_ROWS],
        result.columns,
        disable_numparse=True,
        colalign=aligns if rows else None,
    )
    print(table, file=out)
    if len(rows) > _MOST_TABLE_ROWS:
        print(f"(the first {counted(_MOST_TABLE_ROWS, 'row')}; --format csv gives all)", file=out)


def _print_csv(result: duckdb.DuckDBPyRelation, out: TextIO) -> None:
    """Text that a spreadsheet would run as a formula is given a leading apostrophe."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(escape_formula, result.columns))
    numbers = _is_number(result)
    for row in _texts(result):
        writer.writerow(
            t if number else escape_formula(t) for t, number in zip(row, numbers, strict=True)
        )


def _print_json(result: duckdb.DuckDBPyRelation, out: TextIO) -> None:
    """JSON Lines."""
    values = _each_column(result, "to_json({})")
    keys = [json.dumps(name) for name in result.columns]
    for row in _texts(values):
        members = (
            f"{key}: {_NOT_JSON.get(value, value)}" for key, value in zip(keys, row, strict=True)
        )
        print(f"{{{', '.join(members)}}}", file=out)
