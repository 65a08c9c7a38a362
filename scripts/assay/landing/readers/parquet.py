"""Reads Parquet as JSON texts, which are then judged like any other. Every digit is kept."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import types

from assay.contracts.contract import MOST_FIELDS, Contract
from assay.landing.readers.json import strictness
from assay.landing.readers.json.from_arrow import as_json, json_object
from assay.landing.readers.reader import OpenFile, Reader
from assay.landing.readers.reading import MOST_RECORD_BYTES, Reading, Refused, batch

_BATCH_BYTES = 8 * 2**20
_MOST_DIGITS = 15
_FLAT = (types.is_string, types.is_large_string, types.is_boolean, types.is_temporal)

_BEYOND_NANOSECONDS = (
    r'"(?:0\d\d\d|1[0-5]\d\d|16[0-6]\d|167[0-7]|226[2-9]|22[7-9]\d|2[3-9]\d\d|[3-9]\d\d\d|[-+]?\d{5,}|-\d+)'
    r'-\d\d-\d\dT|"out_of_range"'
)


def read_parquet(opened: OpenFile) -> Reading:
    file = opened.content()
    try:
        # Nanoseconds would overflow for the years before 1677 and after 2262.
        parquet = pq.ParquetFile(file, coerce_int96_timestamp_unit="us", pre_buffer=False)
        exact = pq.ParquetFile(file, metadata=parquet.metadata, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise _damaged(error) from None
    names = parquet.schema_arrow.names
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise Refused(f'two columns are named "{repeated[0]}"; rename one')
    if len(names) > MOST_FIELDS:
        raise Refused(f"the file has {len(names):,} columns, and the limit is {MOST_FIELDS:,}")
    checker = strictness.Checker()
    column_types = {field.name: str(field.type) for field in parquet.schema_arrow}
    int96 = [
        name for name in names if exact.schema_arrow.field(name) != parquet.schema_arrow.field(name)
    ]
    in_utc = instants_among(int96, opened.contract)
    is_plain = not int96 and not any(
        word in name for name in column_types.values() for word in ("binary", "extension", "map")
    )
    return Reading(
        batches=_batches(parquet, exact, {name: name in in_utc for name in int96}, checker),
        how={"format": "parquet", "types": column_types}
        | ({"int96": int96, "in_utc": in_utc} if int96 else {}),
        contents=checker.contents,
        needs_original=not is_plain,
    )


def instants_among(int96: Iterable[str], contract: Contract) -> list[str]:
    """INT96 has no zone. Spark writes it in UTC, which is how a timestamptz column takes it."""
    zoned = [
        f.name for slot, f in contract.fields.items() if "timestamptz" in contract.families_of(slot)
    ]
    return [name for name in int96 if any(f"{field}.".startswith(f"{name}.") for field in zoned)]


READER = Reader((".parquet", ".pq"), read_parquet, is_bulk=True)


def _damaged(error: Exception) -> Refused:
    cause = str(error).splitlines()[0].rstrip(".")
    return Refused(f"the file cannot be read as Parquet ({cause}); send it again")


def _batches(
    parquet: pq.ParquetFile,
    exact: pq.ParquetFile,
    int96: dict[str, bool],
    checker: strictness.Checker,
) -> Iterator[pa.Table]:
    """`int96` says of each such column whether it is in UTC, and `exact` has their nanoseconds."""
    groups = map(parquet.metadata.row_group, range(parquet.metadata.num_row_groups))
    row_bytes = max(
        (group.total_byte_size // max(group.num_rows, 1) for group in groups), default=1
    )
    position, size = 1, max(1, min(16384, _BATCH_BYTES // max(row_bytes, 1)))
    try:
        again = exact.iter_batches(size)
        for rows in parquet.iter_batches(size):
            fine = next(again) if int96 else None
            members = [
                _int96(rows[name], fine[name], int96[name])
                if fine and name in int96
                else as_json(rows[name])
                for name in rows.schema.names
            ]
            lines = position + np.arange(len(rows))
            records = batch(lines, json_object(rows.schema.names, members), None, [])
            if _are_sound(rows.schema, members):
                checker.contents.members |= dict.fromkeys(rows.schema.names)
                yield records
            else:
                yield checker.checked(records)
            position += len(rows)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _damaged(error) from None


def _are_sound(schema: pa.Schema, members: list[pa.Array]) -> bool:
    """Whether they are flat, and have no long text or number, so that there is nothing to check."""
    for field, texts in zip(schema, members, strict=True):
        kind, longest = field.type, pc.max(pc.binary_length(texts)).as_py() or 0
        if types.is_integer(kind) or types.is_decimal(kind) or types.is_floating(kind):
            letters = texts.buffers()[2].to_pybytes().lower()
            is_sound = longest <= _MOST_DIGITS and b"e" not in letters
        else:
            is_flat = any(is_one(kind) for is_one in _FLAT)
            is_sound = is_flat and longest + 6 * len(field.name) < MOST_RECORD_BYTES // MOST_FIELDS
        if not is_sound:
            return False
    return True


def _int96(coarse: pa.Array, fine: pa.Array, is_utc: bool) -> pa.Array:
    """In nanoseconds, except in the years that those cannot reach."""
    if is_utc:
        coarse, fine = coarse.cast(_in_utc(coarse.type)), fine.cast(_in_utc(fine.type))
    texts = as_json(coarse)
    return pc.if_else(pc.match_substring_regex(texts, _BEYOND_NANOSECONDS), texts, as_json(fine))


def _in_utc(kind: pa.DataType) -> pa.DataType:
    if types.is_struct(kind):
        return pa.struct([field.with_type(_in_utc(field.type)) for field in kind])
    if types.is_list(kind):
        return pa.list_(_in_utc(kind.value_type))
    return pa.timestamp(kind.unit, "UTC") if types.is_timestamp(kind) else kind
