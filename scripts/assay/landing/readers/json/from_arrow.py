"""Writes Arrow values as JSON texts, a column at a time. Every digit is kept."""

import base64
import json
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

_TEXT = pa.string()
_PRECISION = {16: 11, 32: 24, 64: 53}


def json_object(names: list[str], members: list[pa.Array]) -> pa.Array:
    keys = _quoted(pa.array(names, _TEXT)).to_pylist()
    starts = (f"{',' if at else '{'}{key}:" for at, key in enumerate(keys))
    return _join(*chain.from_iterable(zip(starts, members, strict=True)), "}")


def _join(*pieces: object) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")


def _quoted(texts: pa.Array) -> pa.Array:
    texts = pc.replace_substring(pc.replace_substring(texts, "\\", "\\\\"), '"', '\\"')
    if pc.any(pc.match_substring_regex(texts, r"[\x00-\x1f]")).as_py():
        for code in range(32):
            texts = pc.replace_substring(texts, chr(code), f"\\u{code:04x}")
    return _join('"', texts, '"')


def as_json(values: pa.Array) -> pa.Array:
    """Each value as JSON text."""
    texts, is_valid = _spelled(values), values.is_valid()
    return pc.if_else(is_valid, texts, "null") if is_valid.false_count else texts


def _spelled(values: pa.Array) -> pa.Array:
    kind = values.type
    if types.is_dictionary(kind):
        return as_json(values.dictionary_decode())
    if isinstance(kind, pa.BaseExtensionType):
        return _extension(values)
    if types.is_struct(kind):
        return json_object([field.name for field in kind], list(map(as_json, values.flatten())))
    if types.is_map(kind):
        entries = values.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        keys, items = entries.flatten().flatten()
        return _enclosed("{", entries, _join(_quoted(keys.cast(_TEXT)), ":", as_json(items)), "}")
    if types.is_nested(kind):
        return _enclosed("[", values, as_json(values.flatten()), "]")
    if types.is_floating(kind):
        return _float(values)
    if types.is_duration(kind):
        return _join('"', values.cast(_TEXT), f' {kind.unit}"')
    if types.is_temporal(kind):
        return _moment(values)
    if types.is_fixed_size_binary(kind):
        # Such as an interval, whose bytes may happen to be valid text.
        return pa.array(map(_base64, values.to_pylist()), _TEXT)
    if types.is_integer(kind) or types.is_decimal(kind) or types.is_boolean(kind):
        return values.cast(_TEXT)
    # A file may call bytes a string that are not UTF-8, and only a cast from bytes finds that out.
    values = values.cast(pa.binary())
    try:
        return _quoted(values.cast(_TEXT))
    except pa.ArrowInvalid:
        return pa.array(map(_binary, values.to_pylist()), _TEXT)


def _float(values: pa.Array) -> pa.Array:
    """In the fewest digits that tell it apart. A large whole number has all of its own, since
    those would end in zeros that it does not have."""
    texts, size = values.cast(_TEXT), pc.abs(values.cast(pa.float64()))
    is_large = pc.and_(
        pc.greater_equal(size, 2.0 ** _PRECISION[values.type.bit_width]), pc.less(size, 1e39)
    )
    if pc.any(is_large).as_py():
        whole = pc.if_else(is_large, values.cast(pa.float64()), 0.0).cast(pa.decimal256(40, 0))
        texts = pc.if_else(is_large, whole.cast(_TEXT), texts)
    return pc.if_else(pc.is_finite(size), texts, _quoted(texts))


def _binary(value: bytes | None) -> str:
    """Bytes that are not text become an object, which no text column accepts."""
    try:
        return json.dumps(None if value is None else value.decode(), ensure_ascii=False)
    except UnicodeDecodeError:
        return _base64(value)


def _base64(value: bytes | None) -> str:
    return json.dumps({"base64": base64.b64encode(value or b"").decode()})


def _moment(values: pa.Array) -> pa.Array:
    """In ISO 8601, and in UTC if it has a zone. One that has no such spelling becomes an object."""
    has_zone = bool(getattr(values.type, "tz", None))
    texts = (values.cast(pa.timestamp(values.type.unit)) if has_zone else values).cast(_TEXT)
    short = pc.replace_substring_regex(texts, r"\.0+$|(\.[0-9]*[1-9])0+$", r"\1")
    spelled = _join('"', pc.replace_substring(short, " ", "T"), 'Z"' if has_zone else '"')
    count = values.view(pa.int32() if values.type.bit_width == 32 else pa.int64()).cast(_TEXT)
    return pc.if_else(pc.starts_with(texts, "<"), _join('{"out_of_range":', count, "}"), spelled)


def _extension(values: pa.ExtensionArray) -> pa.Array:
    if values.type.extension_name == "arrow.json":
        return values.storage.cast(_TEXT)
    if values.type.extension_name == "arrow.uuid":
        return _quoted(pa.array([value and str(value) for value in values.to_pylist()], _TEXT))
    return as_json(values.storage)


def _enclosed(opening: str, lists: pa.Array, items: pa.Array, closing: str) -> pa.Array:
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    offsets = pa.array(np.concatenate([[0], np.cumsum(lengths)]), pa.int32())
    return _join(opening, pc.binary_join(pa.ListArray.from_arrays(offsets, items), ","), closing)
