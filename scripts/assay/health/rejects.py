"""A feed's rejected records as CSV that its producer can mend and send again."""

import csv
from collections.abc import Callable
from typing import Any, TextIO

import duckdb
from duckdb import DuckDBPyConnection

from assay import trial
from assay.bronze.log import Log
from assay.bronze.views import expose_bronze
from assay.built import last_built
from assay.contracts.macros import bundled_macros
from assay.contracts.review import contract_named, feeds_of, read_contracts
from assay.errors import AssayError
from assay.health.reasons import UNRESOLVED
from assay.project import Project
from assay.spreadsheets import NOTE_COLUMN, inert
from assay.sql import identifier, literal
from assay.wording import counted

_MOST_UNDECLARED = 200


def export_rejects(
    project: Project, feed: str, major: int | None, out: TextIO, say: Callable[[str], None]
) -> None:
    contract = contract_named(read_contracts(project), feed)
    if contract["is_table"]:
        raise AssayError(f"{feed} is a table. Its rejected rows are in quarantine_{feed}.")
    with trial.scratch_connection() as connection:
        _copy_rejected(connection, project, feed, major)
        expose_bronze(connection, Log(project.bronze), feeds_of([contract]))
        records = f"""(
            select * from bronze.{identifier(feed)} semi join rejected using (_sequence, _line)
        )"""
        connection.execute(f"""
            create table records as with {bundled_macros().read_fields(contract, records)}
            select fields.* exclude (_delivery), rejected.* exclude (_sequence, _line), stored._raw
            from fields
            inner join rejected using (_sequence, _line)
            inner join {records} as stored using (_sequence, _line)
        """)
        majors = {
            v for (v,) in connection.execute('select distinct ":major" from records').fetchall()
        }
        versions = [v for v in contract["versions"] if v["major"] in majors] or contract[
            "versions"
        ][:1]
        cells = _cells(contract, versions) | _undeclared(connection)
        count = _write(connection, cells, contract["format"].get("delimiter", ","), out)
    say(f"{counted(count, 'rejected record')} of {feed}.")
    if count and (caution := _caution(contract, sorted(majors))):
        say(caution)


def _copy_rejected(
    connection: DuckDBPyConnection, project: Project, feed: str, major: int | None
) -> None:
    """A record that is only held has no fault of its own. The build database is let go at once."""
    try:
        connection.execute(f"attach {literal(str(project.build_database))} as built (read_only)")
        connection.execute(f"""
            create table rejected as
            select _sequence, _line, _delivery, _violations, ":fates" as ":typed",
                cast(split_part(_version, '.', 1) as integer) as ":major"
            from built.{last_built(project).fates(feed)} as ":fates"
            where {UNRESOLVED} and _violations[1].rule <> 'delivery_held'
                and {"true" if major is None else f'":major" = {major}'}
        """)
    except duckdb.CatalogException:
        raise AssayError(f"No build has judged {feed} yet. Run `dbt build`.") from None
    except duckdb.IOException:
        raise AssayError(
            f"{project.shown(project.build_database)} is missing or in use. Run `dbt build`, or "
            "wait for the one that is running."
        ) from None
    connection.execute("detach built")


def _cells(contract: dict[str, Any], versions: list[dict[str, Any]]) -> dict[str, str]:
    """SQL for each field. A number or a date that did convert is written plainly: the rows come
    from many files, and a few of them would not show how each was spelled."""
    format_ = contract["format"]
    cells: dict[str, str] = {}
    decimal = bundled_macros().stated_decimal(format_) or "."
    silver = {column["name"] for column in contract["columns"]}
    for column in (column for version in versions for column in version["columns"]):
        for slot in column["slots"]:
            cells.setdefault(contract["fields"][slot]["name"], identifier(f"{slot}:field"))
        slot, family = column["slot"], column["type"]["family"]
        if not slot or "encoding" in column["rules"] or column["name"] not in silver:
            continue
        given = identifier(f"{slot}:field")
        typed = f'if({given} is null, null, cast(":typed".{identifier(column["name"])} as varchar))'
        if family in {"integer", "numeric", "double"}:
            cell = f"coalesce(replace({typed}, '.', {literal(decimal)}), {given})"
        elif (
            family in {"date", "timestamp", "timestamptz"}
            and family.removesuffix("tz") not in format_
        ):
            cell = f"coalesce({typed}, {given})"
        elif family == "json":
            cell = f"if({identifier(slot + ':source')} = 'string', to_json({given}), {given})"
        else:
            continue
        cells[contract["fields"][slot]["name"]] = cell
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


def _write(connection: DuckDBPyConnection, cells: dict[str, str], mark: str, out: TextIO) -> int:
    note = """
        _delivery || ':' || _line || ': ' || array_to_string(
            list_transform(_violations, lambda it: concat_ws(' ', it.field, it.message)), '; '
        ) || if(_violations[1].rule = 'malformed', '. It was: ' || coalesce(_raw, ''), '')
    """
    writer = csv.writer(out, delimiter=mark, quoting=csv.QUOTE_ALL)
    out.write("\ufeff")
    writer.writerow([*map(inert, cells), NOTE_COLUMN])
    selected = ", ".join(f"cast({cell} as varchar)" for cell in [*cells.values(), note])
    found = connection.execute(f"select {selected} from records order by _sequence, _line")
    count = 0
    while rows := found.fetchmany(10_000):
        writer.writerows(map(inert, row) for row in rows)
        count += len(rows)
    return count


def _caution(contract: dict[str, Any], majors: list[int]) -> str | None:
    """Why the file cannot simply be sent again."""
    if contract["delivery"] != "changes":
        return "Mend them at their source: this feed cannot take a file of some records."
    if len(majors) > 1:
        return "They are of several versions. To send them again, export each with --version."
    if contract["format"].get("header") is False:
        return "The feed has no header. Remove the first row and the last column before sending."
    if majors != [contract["versions"][0]["major"]]:
        return f"To have them judged as before, send the file in the folder v{majors[0]}/."
    return None
