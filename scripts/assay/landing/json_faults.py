"""Finds the texts that are not strict JSON, or that two parsers would read differently."""

import json
from collections import Counter
from functools import cache

import duckdb
import pyarrow as pa

from assay.contracts.macros import bundled_macros
from assay.landing.reading import MOST_FIELDS, MOST_NESTING, MOST_RECORD_BYTES, batch

_WITHOUT_STRINGS = bundled_macros().without_strings("raw")
_NESTED = r"(?:[^\[\]{}]|[\[{]" * MOST_NESTING + r"[^\[\]{}]*" + r"[\]}])*" * MOST_NESTING
_UNREADABLE = "?"

# DuckDB's parser lets trailing commas, NaN, Infinity and repeated keys through.
_FAULTS = rf"""
with parsed as (
    select
        line, raw, fault, try(json_keys(raw)) as members,
        regexp_matches(raw, '(?s).[\[{{]') as nests
    from records
)
select
    line,
    raw,
    case
        when fault is not null then fault
        when strlen(raw) > {MOST_RECORD_BYTES} then 'the record is above the limit of 16 MiB'
        when members is null then '{_UNREADABLE}'
        when len(members) > {MOST_FIELDS} then 'the record is above the limit of 2,000 fields'
        when case when regexp_matches(raw, '(?i),\s*[\]}}]|(?:^|[:,\[])\s*-?(?:nan|inf)')
            then {bundled_macros().is_lax_json("raw")} end
            then '{_UNREADABLE}'
        when list_unique(members) < len(members) then '{_UNREADABLE}'
        when not nests then null
        when case
            when strlen(raw) - strlen(replace(replace(raw, '[', ''), '{{', '')) > {MOST_NESTING}
            then not regexp_full_match({_WITHOUT_STRINGS}, '{_NESTED}') end
            then 'the record is above the limit of {MOST_NESTING} levels of nesting'
        when list_bool_or([list_unique(inner_) < len(inner_) for inner_ in json_keys(raw, '$..*')])
            then '{_UNREADABLE}'
    end as fault,
    members
from parsed
"""


@cache
def _engine() -> duckdb.DuckDBPyConnection:
    return duckdb.connect()


def checked(records: pa.Table, members: dict[str, None]) -> pa.Table:
    """A batch of JSON texts with each one's fault filled in. Adds their keys to `members`."""
    with _engine().cursor() as cursor:
        cursor.register("records", records.rename_columns(["line", "raw", "fault"]))
        found = cursor.sql(_FAULTS).to_arrow_table()
    faults = found["fault"].combine_chunks()
    if len(members) < MOST_FIELDS:
        keys = found["members"].filter(faults.is_null()).combine_chunks().flatten()
        members |= dict.fromkeys(keys.unique()[:MOST_FIELDS].to_pylist())
    raws = found["raw"].combine_chunks()
    if faults.null_count < len(faults):
        faults = [
            _explain(raws[position].as_py()) if fault == _UNREADABLE else fault
            for position, fault in enumerate(faults.to_pylist())
        ]
    return batch(found["line"].combine_chunks(), raws, faults, [])


class _NotStrict(Exception):
    pass


def _no_repeats(pairs: list[tuple[str, object]]) -> None:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise _NotStrict(f"the key {json.dumps(key)} is given twice")


def _no_constant(name: str) -> None:
    raise _NotStrict(f"the record is not valid JSON: it has the value {name}")


def _explain(raw: str) -> str:
    try:
        json.loads(raw, object_pairs_hook=_no_repeats, parse_constant=_no_constant, parse_int=str)
    except _NotStrict as error:
        return str(error)
    except json.JSONDecodeError as error:
        return (
            f"the record is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        )
    except RecursionError:
        pass
    return "the record is not valid JSON"
