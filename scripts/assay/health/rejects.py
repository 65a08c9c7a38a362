"""A feed's rejected records as CSV that its producer can fix and send again."""

import csv
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import duckdb
from duckdb import DuckDBPyConnection

from assay.bronze.log import Log
from assay.bronze.views import expose_bronze
from assay.contracts import macros
from assay.contracts.contract import Contract, Version
from assay.contracts.loader import contract_named, read_contracts
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.core.spreadsheets import NOTE_COLUMN, escape_formula
from assay.core.sql import identifier, literal
from assay.core.wording import counted
from assay.engines.database_files import attach_last_build, cannot_open, last_build_database
from assay.engines.relation_names import last_built
from assay.engines.scratch import database
from assay.health import resending, table_rejects
from assay.health.reasons import UNRESOLVED

_MOST_UNDECLARED = 200
_MARK = "('[' || _sequence || '/' || _line || ']')"
"""Ends a record's note, and names it when it comes back."""


def export_rejects(
    project: Project, feed: str, major: int | None, out: TextIO, say: Callable[[str], None]
) -> None:
    contract = contract_named(read_contracts(project), feed)
    with tempfile.TemporaryDirectory(prefix="assay-") as name:
        folder = Path(name)
        with database.connect(folder) as connection:
            _copy_rejected(connection, project, feed, major)
            file = folder / "fixed.csv"
            count, cautions = (_of_table if contract.origin else _of_files)(
                connection, project, contract, file
            )
        with file.open(encoding="utf-8", newline="") as written:
            shutil.copyfileobj(written, out)
    for line in [f"{counted(count, 'rejected record')} of {feed}.", *cautions]:
        say(line)


def _of_table(
    connection: DuckDBPyConnection, _project: Project, contract: Contract, file: Path
) -> tuple[int, list[str]]:
    declared = {field.name: "null" for field in contract.fields.values()}
    count = _write(connection, table_rejects.gather_rows(connection) or declared, ",", file)
    return count, ["Fix them at their source: the next load brings them."] if count else []


def _of_files(
    connection: DuckDBPyConnection, project: Project, contract: Contract, file: Path
) -> tuple[int, list[str]]:
    majors = _gather_records(connection, project, contract)
    versions = [version for version in contract.versions if version.major in majors]
    cells = _cells(contract, versions or contract.versions[:1]) | _undeclared(connection)
    count = _write(connection, cells, contract.format.delimiter or ",", file)
    return count, list(resending.cautions(connection, contract, majors, file)) if count else []


def _gather_records(
    connection: DuckDBPyConnection, project: Project, contract: Contract
) -> list[int]:
    """Makes `records`, less those that came back from an export. Returns their majors."""
    expose_bronze(connection, Log(project.bronze), [contract])
    connection.execute(macros.create_functions_sql())
    stored = f"bronze.{identifier(contract.feed)}"
    connection.execute(f"""
        delete from rejected where {_MARK} in (
            select regexp_extract(_cells[list_position(_header, '{NOTE_COLUMN}')], '\\[[0-9/]+]$')
            from {stored}
            where list_contains(_header, '{NOTE_COLUMN}') and _sequence not in (
                select sequence from bronze._deliveries where decision = 'withdraw'
            )
        )
    """)
    records = f"(select * from {stored} semi join rejected using (_sequence, _line))"
    connection.execute(f"""
        create table records as with {macros.read_fields_sql(contract, records)}
        select fields.* exclude (_delivery), rejected.* exclude (_sequence, _line), stored._raw
        from fields
        inner join rejected using (_sequence, _line)
        inner join {records} as stored using (_sequence, _line)
    """)
    majors = connection.execute('select distinct ":major" from records order by all').fetchall()
    return [major for (major,) in majors]


def _copy_rejected(
    connection: DuckDBPyConnection, project: Project, feed: str, major: int | None
) -> None:
    """Leaves out totals, and records that are only held. The build database is let go at once."""
    attach_last_build(connection, project, "built")
    try:
        connection.execute(f"""
            create table rejected as
            select _sequence, _line, _delivery, _violations, ":fates" as ":typed",
                cast(split_part(_version, '.', 1) as integer) as ":major"
            from {last_built(project).fates_in("built", feed)} as ":fates"
            where {UNRESOLVED} and _violations[1].rule not in ('delivery_held', 'total_row')
                and {"true" if major is None else f'":major" = {major}'}
        """)
    except duckdb.CatalogException:
        raise AssayError(f"No build has judged {feed} yet. Run `dbt build`.") from None
    except duckdb.Error as error:
        raise cannot_open(project, last_build_database(project), error) from None
    connection.execute("detach built")


def _cells(contract: Contract, versions: list[Version]) -> dict[str, str]:
    """SQL for each field. A number or a date that did convert gets its standard spelling: the rows
    come from many files, and a few of them would not show the locale of each."""
    format_ = contract.format
    cells: dict[str, str] = {}
    decimal = macros.stated_decimal(format_) or "."
    silver = {column.name for column in contract.columns}
    columns = [column for version in versions for column in version.columns]
    for column in columns:
        for used in column.slots:
            cells.setdefault(contract.fields[used].name, identifier(f"{used}:field"))
        slot, family = column.slot, column.type.family
        is_shared = any(slot in c.slots and c.name != column.name for c in columns)
        if is_shared or not slot or "encoding" in column.rules or column.name not in silver:
            continue
        given = identifier(f"{slot}:field")
        typed = f'if({given} is null, null, cast(":typed".{identifier(column.name)} as varchar))'
        if family in {"integer", "numeric", "double"}:
            standard = f"if({identifier(slot + ':source')} in ('number', 'native'), {given}, null)"
            with_mark = f"replace(coalesce({typed}, {standard}), '.', {literal(decimal)})"
            cell = f"coalesce({with_mark}, {given})"
        elif (
            family in {"date", "timestamp", "timestamptz"}
            and family.removesuffix("tz") not in format_.model_dump()
        ):
            cell = f"coalesce({typed}, {given})"
        elif family == "json":
            cell = f"if({identifier(slot + ':source')} = 'string', to_json({given}), {given})"
        else:
            continue
        cells[contract.fields[slot].name] = cell
    return cells


def _undeclared(connection: DuckDBPyConnection) -> dict[str, str]:
    names = connection.execute(f"""
        select member.field from (select unnest(_undeclared) as member from records)
        group by all order by count(*) desc, 1 limit {_MOST_UNDECLARED}
    """).fetchall()
    return {
        name: f"list_filter(_undeclared, lambda it: it.field = {literal(name)})[1].value"
        for (name,) in names
    }


def _write(connection: DuckDBPyConnection, cells: dict[str, str], mark: str, file: Path) -> int:
    note = f"""
        _delivery || ':' || _line || ': ' || array_to_string(
            list_transform(_violations, lambda it: concat_ws(' ', it.field, it.message)), '; '
        ) || if(_fault is not null, '. It was: ' || coalesce(_raw, ''), '')
        || ' ' || {_MARK}
    """
    selected = ", ".join(f"cast({cell} as varchar)" for cell in [*cells.values(), note])
    found = connection.execute(f"select {selected} from records order by _sequence, _line")
    count = 0
    with file.open("w", encoding="utf-8-sig", newline="") as out:
        writer = csv.writer(out, delimiter=mark, quoting=csv.QUOTE_ALL)
        writer.writerow([*map(escape_formula, cells), NOTE_COLUMN])
        while rows := found.fetchmany(10_000):
            writer.writerows(map(escape_formula, row) for row in rows)
            count += len(rows)
    return count
