"""Finds the texts that are not strict JSON, or that two parsers would read differently."""

import json
from collections import Counter
from functools import cache

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from assay.contracts import macros
from assay.contracts.contract import MOST_FIELDS
from assay.landing.readers.json.shape_patterns import Shapes
from assay.landing.readers.reading import MOST_NESTING, MOST_RECORD_BYTES, Contents, batch

_SAMPLE = 64
_LEAST_TO_SAMPLE = 1000
_NESTED = r"(?:[^\[\]{}]|[\[{]" * MOST_NESTING + r"[^\[\]{}]*" + r"[\]}])*" * MOST_NESTING
_UNREADABLE = "?"


@cache
def _faults_query() -> str:
    """DuckDB's parser lets trailing commas, NaN, Infinity and repeated keys through."""
    return rf"""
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
                then {macros.is_lax_json_sql("raw")} end
                then '{_UNREADABLE}'
            when list_unique(members) < len(members) then '{_UNREADABLE}'
            when not nests then null
            when case
                when strlen(raw) - strlen(replace(replace(raw, '[', ''), '{{', '')) > {MOST_NESTING}
                then not regexp_full_match({macros.without_strings_sql("raw")}, '{_NESTED}') end
                then 'the record is above the limit of {MOST_NESTING} levels of nesting'
            when list_bool_or([list_unique(own) < len(own) for own in json_keys(raw, '$..*')])
                then '{_UNREADABLE}'
        end as fault,
        members,
        {macros.has_long_number_sql("raw")} as is_long
    from parsed
    """


@cache
def _engine() -> duckdb.DuckDBPyConnection:
    return duckdb.connect()


class Checker:
    """Checks one file's batches. Only the records unlike those of its samples are parsed."""

    def __init__(self) -> None:
        self.contents = Contents()
        self._shapes = Shapes()

    def checked(self, records: pa.Table) -> pa.Table:
        """A batch of JSON texts with each one's fault filled in."""
        raws = records["_raw"].cast(pa.binary())
        is_unlike = self._shapes.are_unlike(raws)
        if (count := is_unlike.true_count) >= _LEAST_TO_SAMPLE:
            places = pc.indices_nonzero(is_unlike)[:: count // _SAMPLE]
            sample = self._parsed(records.take(places))
            sound = sample["_raw"].filter(sample["_fault"].is_null()).to_pylist()
            self._shapes.learn(sound, self.contents.has_long_numbers)
            rest = raws if count == len(raws) else raws.filter(is_unlike)
            is_unlike = pc.replace_with_mask(is_unlike, is_unlike, self._shapes.are_unlike(rest))
        if not is_unlike.true_count:
            return records
        faults = self._parsed(records.filter(is_unlike))["_fault"].combine_chunks()
        faults = pc.replace_with_mask(records["_fault"].combine_chunks(), is_unlike, faults)
        return records.set_column(2, "_fault", faults)

    def _parsed(self, records: pa.Table) -> pa.Table:
        with _engine().cursor() as cursor:
            cursor.register("records", records.rename_columns(["line", "raw", "fault"]))
            found = cursor.sql(_faults_query()).to_arrow_table()
        faults, contents = found["fault"].combine_chunks(), self.contents
        sound = found.select(["members", "is_long"]).filter(faults.is_null())
        contents.has_long_numbers |= bool(pc.any(sound["is_long"]).as_py())
        if len(contents.members) < MOST_FIELDS:
            keys = sound["members"].combine_chunks().flatten().unique()
            contents.members |= dict.fromkeys(keys[:MOST_FIELDS].to_pylist())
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
