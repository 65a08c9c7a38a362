"""What a build found of a feed's deliveries as wholes: drift, warnings, and masses of rejects."""

from collections.abc import Collection, Container, Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.core.sql import literal
from assay.core.wording import counted, shortened
from assay.engines.engine import Engine
from assay.health.state import Missed, Oddity, Reading, Sample, Ties, Trace

Row = dict[str, Any]

_MOST_FIELDS = 3
_MOST_TRACES = 6
_MOST_READINGS = 60
_MASS_PERCENT = 20
_LEAST_MASS = 10
_TELLING_FIRST = ["volume", "nulls", "median", "relative_median", "latest", "label", "commonest"]


class Drift(NamedTuple):
    oddities: list[Oddity] = []
    traces: list[Trace] = []


def in_force(
    contract: Contract, log: list[Row], in_silver: Container[int], confirmed: Container[int]
) -> dict[int, Row]:
    """The accepted deliveries that silver still rests on, less those that a person confirmed."""
    accepted = [row for row in log if row["status"] == "accepted"]
    return {
        row["sequence"]: row
        for row in accepted
        if row["sequence"] not in confirmed
        and (
            row is accepted[-1]
            or (
                contract.delivery != "snapshot"
                and not contract.origin
                and row["sequence"] in in_silver
            )
        )
    }


def of_rules(deliveries: Mapping[int, Row]) -> Iterator[Oddity]:
    """The parts of a growing file share its warning, so the last speaks for them."""
    warned = {(r["delivery"], r["warning"]): r for r in deliveries.values() if r.get("warning")}
    for (name, warning), row in warned.items():
        text = f"{name} is loaded with a warning: {shortened(warning, 400)}"
        yield Oddity(sequence=row["sequence"], delivery=name, kind="warnings", text=text)


def of_rejects(log: list[Row], rejected: Mapping[int, int]) -> Iterator[Oddity]:
    for row in (row for row in log if row["status"] == "accepted"):
        count, total = rejected.get(row["sequence"], 0), row["rows_delivered"]
        if count >= _LEAST_MASS and 100 * count >= _MASS_PERCENT * total:
            text = f"{row['delivery']} has {count:,} unresolved rejects among {total:,} records"
            yield Oddity(
                sequence=row["sequence"], delivery=row["delivery"], kind="rejects", text=text
            )


def of_holds(contract: Contract, log: list[Row], unresolved: Mapping[int, int]) -> Iterator[Oddity]:
    """A hold needs no action once its file has come again, which may be with the next batch."""
    for row in log if contract.delivery == "changes" and not contract.origin else []:
        count = unresolved.get(row["sequence"])
        if row["status"] == "held" and not row["needs_action"] and count:
            text = f"An earlier {row['delivery']} is still held, with {counted(count, 'record')} "
            text += "that the later one did not bring"
            yield Oddity(
                sequence=row["sequence"], delivery=row["delivery"], kind="overlap", text=text
            )


def find_drift(
    engine: Engine,
    contract: Contract,
    staging: str,
    accepted: Collection[int],
    held: Container[int],
) -> Drift:
    """Of these deliveries, and of any since which a measure has never come back nor been released.
    One that is held has a notice already, and only gets its charts."""
    profiles = f"({macros.profiles_sql(contract, staging)})"
    flagged = engine.table(f"""
        select * from (
            select *, status = 'accepted' and not bool_or(is_released and is_drift) over since and (
                min(value) over since > expected_high or max(value) over since < expected_low
            ) as has_lasted
            from {profiles}
            window since as (
                partition by field, measure, label, status
                order by sequence rows between current row and unbounded following
            )
        ) where is_drift
    """).to_pylist()
    # Whoever released it from a hold saw its size, and its drift only if that could hold it.
    flagged = [
        row
        for row in flagged
        if not (row["is_released"] and (row["measure"] == "volume" or contract.drift == "hold"))
    ]
    accepted = {*accepted, *(row["sequence"] for row in flagged if row["has_lasted"])}
    flagged.sort(key=lambda row: (row["sequence"], _rank(row), row["field"] or "", row["message"]))
    by_delivery = {
        sequence: _one_for_each_field(list(rows))
        for sequence, rows in groupby(flagged, key=lambda row: row["sequence"])
        if sequence in accepted or sequence in held
    }
    oddities = []
    told = [rows for sequence, rows in by_delivery.items() if sequence in accepted]
    for _, run in groupby(told, key=lambda rows: [_series(row) for row in rows]):
        first, *later = run
        oddities.append(_oddity(first, len(later)))
    newest: dict[object, Row] = {}
    for row in (row for rows in reversed(by_delivery.values()) for row in rows):
        newest.setdefault(_series(row), row)
    shown = list(newest.values())[:_MOST_TRACES]
    return Drift(oddities, [_trace(engine, profiles, row) for row in shown])


def find_ties(engine: Engine, contract: Contract, fates: str, count: int) -> Ties | None:
    """Of so many current records, until the contract says what is meant."""
    if contract.duplicate_keys or not contract.key or not count:
        return None
    tied = f"""from {fates} where ":is_tied" and _fate = 'current'"""
    [(name, line)] = engine.rows(
        f"select _delivery, _line {tied} order by _sequence desc, _line limit 1"
    )
    return Ties(count=count, first=Sample(delivery=name, line=line, value=None))


def find_missed(engine: Engine, contract: Contract, staging: str, fates: str) -> Missed | None:
    if contract.delivery != "cdc":
        return None
    for name, since in engine.rows(macros.later_snapshot_sql(contract, staging)):
        [(count,)] = engine.rows(macros.missed_keys_sql(contract, staging, fates, since))
        return Missed(count=count, delivery=name) if count else None
    return None


def _rank(row: Row) -> int:
    return [*_TELLING_FIRST, row["measure"]].index(row["measure"])


def _series(row: Row) -> tuple[str | None, ...]:
    return row["field"], row["measure"], row["label"]


def _one_for_each_field(rows: list[Row]) -> list[Row]:
    first: dict[str | None, Row] = {}
    for row in rows:
        first.setdefault(row["field"], row)
    return list(first.values())


def _oddity(rows: list[Row], count_later: int) -> Oddity:
    name, said = rows[0]["delivery"], [row["message"] for row in rows[:_MOST_FIELDS]]
    said[0] = said[0] if rows[0]["field"] else said[0].replace("it", "It", 1)
    if others := len(rows[_MOST_FIELDS:]):
        said.append(f"audit.profiles has {counted(others, 'other column')}")
    if count_later:
        said.append(f"The same is found in {count_later:,} more after it")
    text = f"{name} is unlike the deliveries before it. {'. '.join(said)}"
    return Oddity(sequence=rows[0]["sequence"], delivery=name, kind="drift", text=text)


def _trace(engine: Engine, profiles: str, drifted: Row) -> Trace:
    """Up to a few deliveries after the one that drifted."""
    is_series = " and ".join(
        f"coalesce({key}, '') = {literal(drifted[key] or '')}"
        for key in ("field", "measure", "label")
    )
    rows = engine.table(f"""
        select delivery, value, expected_low as low, expected_high as high, is_drift, sequence
        from {profiles} where {is_series} and status <> 'withdrawn' order by sequence
    """).to_pylist()
    end = [row["sequence"] for row in rows].index(drifted["sequence"]) + 10
    readings = [Reading(**row) for row in rows[:end][-_MOST_READINGS:]]
    return Trace(**{key: drifted[key] for key in ("field", "measure", "label")}, readings=readings)
