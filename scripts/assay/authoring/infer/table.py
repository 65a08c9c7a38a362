"""Drafts a contract on a table that another tool loads, and writes its models."""

import re
import tempfile
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from assay.authoring.infer.columns import Sample, settle_columns
from assay.authoring.infer.profile import profile_fields
from assay.authoring.infer.references import suggest_references
from assay.authoring.infer.repointing import repoint
from assay.authoring.infer.rules import suggest_rules
from assay.authoring.infer.source_entry import SourceEntry, declared_name, find_entry
from assay.authoring.new_feed import name_owner, require_feed_name
from assay.authoring.scaffold import scaffold
from assay.contracts import macros, releases
from assay.contracts.drafts import Draft, DraftColumn
from assay.contracts.loader import read_contracts
from assay.contracts.yaml_files import lands_files, project_settings
from assay.core.errors import AssayError
from assay.core.names import column_names, fold
from assay.core.project import Project
from assay.core.sql import identifier, qualified
from assay.core.wording import counted
from assay.engines.database_files import attach_target
from assay.engines.engine import DuckEngine
from assay.engines.scratch import database
from assay.engines.scratch.runner import ScratchRunner

_MOST_ROWS = 200_000
_DLT_LINKS = ("_dlt_parent_id", "_dlt_list_idx", "_dlt_id")
"""By these the tables that dlt makes of nested lists are joined to their parents."""


@dataclass(frozen=True)
class Request:
    table: str
    feed: str | None
    team: str | None
    email: str | None
    repoint: bool


def infer_table(project: Project, request: Request, say: Callable[[str], None]) -> None:
    releases.require_upgraded(project, "`assay infer --table`")
    feeds = read_contracts(project)
    with tempfile.TemporaryDirectory(prefix="assay-") as name, database.connect(Path(name)) as db:
        (catalog, schema, table), total, has_children = _take_sample(db, project, request.table)
        types = [row[0] for row in db.execute("describe sample").fetchall()]
        feed = request.feed or declared_name(project, schema, table) or table
        require_feed_name(feed)
        entry = find_entry(project, schema, table, feed)
        draft = Draft(feed, {"version": "0.1.0", "format": {}, "drift": "off"}, [])
        draft.schema, draft.identifier, draft.database = schema, table, catalog
        name_owner(draft, request.team, request.email)
        remarks = list(_draft_columns(db, draft, entry, _DLT_LINKS[: 2 + has_children]))
        suggest_references(db, project, draft, draft.normalised(), feeds)
    _explain(draft, total, lands_files(project_settings(project)))
    entry.write(draft)
    entry.file.save()
    try:
        scaffold(project)
    except AssayError:
        entry.file.restore()
        raise
    key = f"the key {' and '.join(draft.keys['key'])}" if "key" in draft.keys else "no key"
    say(f"Wrote the contract of {feed} into {entry.file.shown}, and its models.")
    say(f"It has {counted(len(draft.columns), 'column')} and {key}, from {_extent(total)}.")
    notes = [f"  {column.name}: {note}" for column in draft.columns for note in column.notes]
    notes += [*draft.notes["key"], *draft.notes.get("delivery", [])[:1], *remarks]
    lacking = [n for n in types if n.lower() not in [c.name.lower() for c in draft.columns]]
    for line in [*notes, *repoint(project, entry.source, feed, lacking, request.repoint)]:
        say(line)
    if not releases.is_installed(project):
        say("The project does not have Assay's macros yet. Run `assay setup`.")
    say("Read the contract, then run `dbt build`.")


def _take_sample(
    connection: DuckDBPyConnection, project: Project, name: str
) -> tuple[tuple[str | None, str, str], int, bool]:
    """Makes the table `sample`. Returns where the table is, its count of rows, and whether dlt
    has made tables of lists in it."""
    parts = name.split(".")
    if len(parts) not in {2, 3} or not all(parts):
        raise AssayError("--table takes SCHEMA.TABLE, or DATABASE.SCHEMA.TABLE if it is attached.")
    aliases = attach_target(connection, project)
    tables = connection.execute(
        "select table_catalog, table_schema, table_name from information_schema.tables "
        "where list_contains(?, table_catalog) order by list_position(?, table_catalog), 2, 3",
        [aliases, aliases],
    ).fetchall()
    wanted = [part.lower() for part in parts]
    found = [one for one in tables if [part.lower() for part in one[-len(parts) :]] == wanted]
    if not found:
        nearest = macros.nearest(".".join(parts[-2:]), [".".join(one[1:]) for one in tables])
        hint = f" The nearest is {nearest}." if nearest else ""
        raise AssayError(f"The database {aliases[0]} has no table {name}.{hint}")
    relation = qualified(*found[0])
    try:
        [(total,)] = connection.execute(f"select count(*) from {relation}").fetchall()
        part = f"using sample reservoir({_MOST_ROWS} rows) repeatable (1)" * (total > _MOST_ROWS)
        connection.execute(f"create table sample as select * from {relation} {part}")
    except duckdb.Error as error:
        raise AssayError(f"{name} cannot be read: {str(error).splitlines()[0]}") from None
    has_children = any(one[2].startswith(f"{found[0][2]}__") for one in tables)
    for alias in aliases:
        connection.execute(f"detach {identifier(alias)}")
    return (None if found[0][0] == aliases[0] else found[0][0], *found[0][1:]), total, has_children


def _draft_columns(
    connection: DuckDBPyConnection, draft: Draft, entry: SourceEntry, links: Container[str]
) -> Iterator[str]:
    """Typed columns keep their types, and what the YAML has stays. Yields remarks."""
    types = {row[0]: row[1] for row in connection.execute("describe sample").fetchall()}
    written = {_key(str(column.get("name"))): column for column in entry.columns}
    draft.loaded_at = entry.loaded_at
    others = {v for name in types for v in macros.variants_of(name, types)} | {draft.loaded_at}
    own = [n for n in types if n in links or _is_column(n, written.get(_key(n), {}), others)]
    if not own:
        raise AssayError(f"{draft.schema}.{draft.identifier} has no columns but its loader's.")
    stated: dict[str, list[str]] = {}
    for name, usual in zip(own, column_names(own), strict=True):
        given = written.get(_key(name), {})
        is_plain = re.fullmatch("[a-z][a-z0-9_]*", name)
        column = DraftColumn(str(given.get("name", name if is_plain else usual)), "varchar")
        column.rules = {} if column.name.lower() == name.lower() else {"from": name}
        draft.columns.append(column)
        if macros.parse_type(str(given.get("data_type"))):
            stated[column.name] = [str(given["data_type"])]
        elif types[name] != "VARCHAR":
            fallback = "json" if types[name].endswith("]") else "varchar"
            stated[column.name] = [macros.contract_type_for(types[name]), fallback]
        if name.lower() in macros.loader_marks():
            yield (
                f"{name} has a data_type in {entry.file.shown}, so it is a column of silver, and "
                "the rows that it marks stay there. Remove its data_type to have them left out."
            )
    runner = ScratchRunner(DuckEngine(connection), {"assay_accept": [draft.feed]})
    runner.tables[draft.feed] = "sample"
    fields = runner.fields_sql(draft.normalised())
    profiles = list(profile_fields(connection, draft.normalised(), fields).values())
    settle_columns(Sample(connection, runner, []), draft, profiles, stated)
    # Rows that were loaded at different times may be versions of one key.
    connection.execute("""
        create or replace view records as
        select * replace (dense_rank() over (order by ":loaded_at") as _sequence)
        from judged where ":mark" is null
    """)
    suggest_rules(connection, draft, profiles)
    for name, given in written.items():
        if name not in map(_key, types) and _is_column(str(given.get("name")), given, ()):
            rules, notes = {"loaded_as": "absent"}, ["The table has no such column."]
            draft.columns.append(DraftColumn(str(given.get("name")), "varchar", rules, notes))


def _key(name: str) -> str:
    """The same for a table's column and for the one in the YAML that is read from it."""
    return name.lower() if name.startswith("_") else fold(name)


def _is_column(name: str, written: Mapping[str, object], others: Container[str | None]) -> bool:
    """Whatever the YAML lists is in the contract, unless it only documents a loader's column."""
    if written:
        return bool(written.get("data_type")) or not macros.is_of_loader(name)
    return name == "_id" or not (name.startswith("_") or name in others)


def _explain(draft: Draft, total: int, can_land: bool) -> None:
    if not draft.keys["format"]:
        del draft.keys["format"]
    draft.notes["version"] = [
        f"Drafted by `assay infer` from {_extent(total)}. Loosen any `required` or `enum` that "
        "held by chance. While this is 0.x, `assay check` only warns of changes."
    ]
    draft.keys["drift"] = "warn"
    draft.notes["drift"] = ["The owner hears when the table is unlike it was before."]
    if can_land:
        draft.keys["delivery"] = "snapshot"
        draft.notes["delivery"] = [
            "With `delivery: snapshot`, each build keeps the table's changes in warehouse/bronze.",
            "Remove it to have the table judged in place, with no history.",
        ]


def _extent(total: int) -> str:
    return f"{_MOST_ROWS:,} of its {total:,} rows" if total > _MOST_ROWS else counted(total, "row")
