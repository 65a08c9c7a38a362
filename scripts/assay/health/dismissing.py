"""`assay dismiss`: gives up rejected records that no one will fix.

The log names each record, so a dismissal never covers one that is rejected later.
"""

from dataclasses import dataclass

import duckdb

from assay.bronze.entries import Commit, Dismissal
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.core.sql import literal
from assay.core.wording import some_of
from assay.engines.database_files import attach_last_build, last_build_database
from assay.engines.relation_names import last_built
from assay.engines.scratch import database
from assay.health.reasons import UNRESOLVED
from assay.health.state import load_health
from assay.landing import numbering
from assay.landing.decisions import find_deliveries


@dataclass(frozen=True)
class Selection:
    delivery: str | None
    sequence: int | None
    lines: tuple[int, ...]
    rule: str | None
    field: str | None


def dismiss(project: Project, contract: Contract, chosen: Selection, by: str, reason: str) -> int:
    """Returns how many records. The caller holds the warehouse's lock."""
    bronze = Bronze(project)
    deliveries = [one for one in bronze.deliveries if one.feed == contract.feed]
    if chosen.delivery:
        sequences = [] if chosen.sequence is None else [chosen.sequence]
        deliveries = find_deliveries(bronze, contract, chosen.delivery, sequences)
    sequences = [one.sequence for one in deliveries if one.outcome == "landed"]
    if _was_built_on_duckdb(project):
        found = _rejected(project, contract.feed, sequences, chosen)
    elif chosen.lines and not (chosen.rule or chosen.field):
        found = {sequence: list(chosen.lines) for sequence in sequences}
    else:
        raise AssayError(
            "`assay dismiss` finds rejected records in the last build on DuckDB, and there is "
            "none. Run `dbt build`. On Spark, name each record with --line."
        )
    done = {(one.sequence, line) for one in bronze.dismissals for line in one.lines}
    dismissals = [
        Dismissal(sequence=sequence, lines=new, by=by, at=numbering.now(), reason=reason)
        for sequence, lines in found.items()
        if (new := [line for line in lines if (sequence, line) not in done])
    ]
    if dismissals:
        bronze.append(Commit(dismissals=dismissals))
    return sum(len(one.lines) for one in dismissals)


def _was_built_on_duckdb(project: Project) -> bool:
    return last_build_database(project).exists() and load_health(project).published_on == "duckdb"


def _rejected(
    project: Project, feed: str, sequences: list[int], chosen: Selection
) -> dict[int, list[int]]:
    """The lines of each delivery."""
    asked = {"rule": chosen.rule, "field": chosen.field}
    breaks = [f"violation.{key} = {literal(value)}" for key, value in asked.items() if value]
    with database.connect() as connection:
        attach_last_build(connection, project, "built")
        try:
            connection.execute(f"""
                create temp table open as
                select _sequence, _line, unnest(_violations) as violation
                from {last_built(project).fates_in("built", feed)}
                where {UNRESOLVED} and list_contains({sequences}, _sequence)
            """)
        except duckdb.CatalogException:
            raise AssayError(f"The last build did not judge {feed}. Run `dbt build`.") from None
        is_held = "_sequence in (select _sequence from open where violation.rule = 'delivery_held')"
        breaks += [f"_line in ({', '.join(map(str, chosen.lines))})"] * bool(chosen.lines)
        found = dict(
            connection.execute(f"""
                select _sequence, list(distinct _line order by _line) from open
                where {" and ".join([f"not {is_held}", *breaks])} group by all order by all
            """).fetchall()
        )
        rules = connection.execute("select distinct violation.rule from open order by 1").fetchall()
    missing = sorted(set(chosen.lines).difference(*found.values()))
    if missing or not found:
        raise AssayError(_why_none(feed, chosen, missing, [rule for (rule,) in rules]))
    return found


def _why_none(feed: str, chosen: Selection, missing: list[int], rules: list[str]) -> str:
    name = chosen.delivery or feed
    if chosen.delivery and "delivery_held" in rules:
        return f"{name} is held whole. Use `assay release` or `assay withdraw`."
    said = f"As of the last build, {name} has no unresolved rejected record"
    said += f" at line {some_of(list(map(str, missing)), 10)}" * bool(missing)
    said += f" by the rule {chosen.rule}" * bool(chosen.rule)
    said += f" in the field {chosen.field}" * bool(chosen.field)
    hint = f" Its records break: {some_of(rules, 10)}." * bool(rules and chosen.rule)
    return f"{said}.{hint} `assay rejects {feed}` lists them. Nothing was dismissed."
