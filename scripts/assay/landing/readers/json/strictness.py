"""Finds the texts that are not strict JSON, or that two parsers would read differently."""

import contextlib
import json
from collections import Counter
from functools import cache

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from assay.contracts import macros
from assay.contracts.contract import MOST_FIELDS
from assay.landing.readers.json.shape_patterns import pattern_like
from assay.landing.readers.reading import MOST_NESTING, MOST_RECORD_BYTES, Contents, batch

_SAMPLE = 64
_LEAST_FOR_PATTERN = 1000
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
    """Checks one file's batches. Only the records unlike its first few are parsed."""

    def __init__(self) -> None:
        self.contents = Contents()
        self._pattern: str | None = None

    def checked(self, records: pa.Table) -> pa.Table:
        """A batch of JSON texts with each one's fault filled in."""
        if self._pattern is None and len(records) < _LEAST_FOR_PATTERN:
            return self._parsed(records)
        if self._pattern is None:
            sample = self._parsed(records.slice(0, _SAMPLE))
            sound = sample["_raw"].filter(sample["_fault"].is_null()).to_pylist()
            self._pattern = pattern_like(sound, self.contents.has_long_numbers)
        is_unlike = self._are_unlike(records)
        count = is_unlike.true_count
        if 10 * count > len(records):
            self._pattern = None
        if not count:
            return records
        faults = self._parsed(records.filter(is_unlike))["_fault"].combine_chunks()
        faults = pc.replace_with_mask(records["_fault"].combine_chunks(), is_unlike, faults)
        return records.set_column(2, "_fault", faults)

    def _are_unlike(self, records: pa.Table) -> pa.Array:
        raws = records["_raw"].cast(pa.binary())
        longest = pc.max(pc.binary_length(raws)).as_py() or 0
        with contextlib.suppress(pa.ArrowInvalid):  # RE2 may find the pattern too large.
            if self._pattern and longest <= MOST_RECORD_BYTES:
                return pc.invert(pc.match_substring_regex(raws, self._pattern)).combine_chunks()
        return pa.repeat(True, len(records))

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
