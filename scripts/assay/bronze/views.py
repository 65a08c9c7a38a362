"""Shows a bronze folder as the `bronze` schema of a database."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from assay.bronze import partitions
from assay.bronze.entries import StoredFile
from assay.bronze.log import Log
from assay.bronze.log_table import log_tables
from assay.bronze.row_views import row_branches
from assay.bronze.scans import Source, gone_rows, scan
from assay.bronze.view_columns import STORED, SYSTEM_COLUMNS, Branch, Columns
from assay.contracts import macros
from assay.contracts.contract import MOST_FIELDS, Contract
from assay.core.sql import identifier, text_list

_TABLE_COLUMNS = dict.fromkeys([":mark", ":lost", ":upserts"], "varchar")
_TABLE_COLUMNS[":loaded_at"] = "timestamptz"


def expose_bronze(
    connection: DuckDBPyConnection, bronze: Log, contracts: Sequence[Contract]
) -> None:
    """Point every feed's view at its files, and reload the log, in one transaction."""
    connection.begin()
    connection.execute("create schema if not exists bronze")
    views = connection.execute(
        "select view_name from duckdb_views() "
        "where database_name = current_database() and schema_name = 'bronze' "
        "and (contains(sql, '_is_json') or view_name in ('_gone', '_messages'))"
    ).fetchall()
    for (name,) in views:
        connection.execute(f"drop view bronze.{identifier(name)}")
    for name, select in bronze_views(bronze, contracts, "duckdb").items():
        connection.execute(f"create view bronze.{identifier(name)} as {select}")
    for name, table in log_tables(bronze, contracts).items():
        connection.register("assay_log", table)
        connection.execute(f"create or replace table bronze.{name} as select * from assay_log")
        connection.unregister("assay_log")
    connection.commit()


def bronze_views(bronze: Log, contracts: Sequence[Contract], dialect: str) -> dict[str, str]:
    gone = [bronze.source(file) for file in bronze.files if file.kind == "gone"]
    views = {contract.feed: _records(bronze, contract, dialect) for contract in contracts}
    views["_gone"] = gone_rows(gone)
    if messages := [bronze.source(file) for file in bronze.files if file.kind == "messages"]:
        views["_messages"] = f"select * from {scan(messages)}"
    return views


def _records(bronze: Log, contract: Contract, dialect: str) -> str:
    """Some branches for the feed's rows, and up to four for its JSON documents."""
    files = [file for file in bronze.files if file.feed == contract.feed]
    by_header: dict[object, list[StoredFile]] = {}
    for file in files:
        if file.kind == "rows":
            layout = tuple(file.header.items()), file.has_types, tuple(file.column_types.items())
            by_header.setdefault(layout, []).append(file)
    documents = [file for file in files if file.kind == "documents"]

    columns = Columns(contract, partitions.folder_values(bronze, contract))
    is_table = contract.origin is not None
    if is_table:
        branches = [
            Branch(_table_rows(alike[0], columns), scan(list(map(bronze.source, alike))))
            for alike in by_header.values()
        ]
    else:
        branches = row_branches(bronze, list(by_header.values()), columns, dialect)
    if documents:
        members = dict.fromkeys(member for file in documents for member in file.members)
        values = _documents(list(members), columns, dialect)
        by_hints: dict[tuple[bool, bool], list[Source]] = {}
        for file in documents:
            by_hints.setdefault(_hints(file, contract), []).append(bronze.source(file))
        branches += [
            Branch(
                values | {":is_exact": str(is_exact), ":is_declared": str(declared)}, scan(alike)
            )
            for (is_exact, declared), alike in by_hints.items()
        ]

    types = dict.fromkeys(columns.names.values(), "varchar") | SYSTEM_COLUMNS
    if is_table:
        types |= {f"{slot}:kind": "varchar" for slot in contract.fields} | _TABLE_COLUMNS
    branches = [
        Branch(values | {":branch": str(at)}, relation)
        for at, (values, relation) in enumerate(branches)
    ]
    selects = [
        "select "
        + ", ".join(
            f"cast({values.get(name, 'null')} as {type_}) as {identifier(name)}"
            for name, type_ in types.items()
        )
        + (f" from {relation} as stored" if relation else " where false")
        for values, relation in branches or [Branch({}, "")]
    ]
    return "\nunion all\n".join(selects)


def _hints(file: StoredFile, contract: Contract) -> tuple[bool, bool]:
    """What staging need not look for in a file: long numbers, and top-level keys that no version
    reads. The list of keys stops growing at the most that a record may have."""
    names = [field.name for field in contract.fields.values()]
    declared = {*names, *(name.split(".")[0] for name in names)}
    is_listed = file.has_long_numbers is not None and len(file.members) < MOST_FIELDS
    return file.has_long_numbers is False, is_listed and declared.issuperset(file.members)


def _table_rows(file: StoredFile, columns: Columns) -> dict[str, str]:
    cells = {name: f"stored.{identifier(column)}" for column, name in file.header.items()}
    types = file.column_types or dict.fromkeys(cells, "VARCHAR")
    values = macros.present_row(columns.contract, types, cells)
    read = set(values.values())
    for name, cell in cells.items():
        if cell not in read and (column := columns.undeclared(name, values)):
            values[column] = cell
    typed = [slot for slot in columns.fields if values[f"{slot}:kind"] != "'cell'"]
    return (
        values
        | STORED
        | {
            "_is_json": "false",
            ":marked": text_list(columns.fields),
            "_header": text_list(list(cells)),
            "_cells": f"[{', '.join(cells.values())}]",
            ":typed": text_list(typed),
            ":loaded_at": "_loaded_at" if file.column_types else "null",
        }
    )


def _documents(members: list[str], columns: Columns, dialect: str) -> dict[str, str]:
    """The columns here are for people to query. Staging reads `_document` itself."""
    raw = partitions.with_members("stored._raw", columns.from_folders, columns.contract, members)
    document = f"case when stored._fault is null then {raw} end"
    paths = {
        slot: [field.name] if field.name in members else field.name.split(".")
        for slot, field in columns.fields.items()
    }
    declared = {field.name for field in columns.fields.values()}
    for member in members:
        if member not in declared and (column := columns.undeclared(member, paths)):
            paths[column] = [member]
    values = {name: macros.json_member_sql(document, path, dialect) for name, path in paths.items()}
    return values | STORED | {"_is_json": "true", "_document": document}
