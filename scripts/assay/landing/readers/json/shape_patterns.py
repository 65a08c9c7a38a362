"""Most JSON records have the keys of those before them. A pattern for exactly those keys, with
strict values, vouches for a record in a tenth of the time that parsing and checking it takes."""

import contextlib
import json
from collections.abc import Iterable
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from assay.landing.readers.reading import MOST_RECORD_BYTES

_MOST_CHARACTERS = 200_000
_SPACE = r"[ \t\r\n]*"
_NO_SURROGATE = "(?:[0-9a-cefA-CEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}"
_STRING = rf'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u{_NO_SURROGATE})*"'
_ANY_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"
_SHORT_NUMBER = r"-?(?:(?:0|[1-9][0-9]{0,7})(?:\.[0-9]{1,6})?|[1-9][0-9]{8,14})"


class Shapes:
    """Any text that is like one of them is sound."""

    def __init__(self) -> None:
        self._patterns: dict[str, None] = {}

    def learn(self, records: Iterable[str], allows_long_numbers: bool) -> None:
        """The records must be sound. Earlier shapes make room for theirs."""
        number = _ANY_NUMBER if allows_long_numbers else _SHORT_NUMBER
        for record in records:
            # A list's pattern has its items' twice, so that of a deep record would be huge.
            if record.count("[") <= 8 and len(record) < _MOST_CHARACTERS // 20:
                value = json.loads(record, parse_int=str)
                self._patterns[_shape(value, f"(?:{_STRING}|{number}|null|true|false)")] = None
        while sum(map(len, self._patterns)) > _MOST_CHARACTERS:
            del self._patterns[next(iter(self._patterns))]

    def are_unlike(self, texts: pa.ChunkedArray) -> pa.Array:
        longest = pc.max(pc.binary_length(texts)).as_py() or 0
        with contextlib.suppress(pa.ArrowInvalid):  # RE2 may find the pattern too large.
            if self._patterns and longest <= MOST_RECORD_BYTES:
                pattern = rf"\A{_either(self._patterns)}\z"
                return pc.invert(pc.match_substring_regex(texts, pattern)).combine_chunks()
        return pa.repeat(True, len(texts))


def _shape(value: object, scalar: str) -> str:
    """For RE2 over bytes."""
    if isinstance(value, dict):
        members = (f"{_key(k)}{_SPACE}:{_SPACE}{_shape(item, scalar)}" for k, item in value.items())
        return rf"\{{{_SPACE}{f'{_SPACE},{_SPACE}'.join(members)}{_SPACE}\}}"
    if isinstance(value, list):
        item = _either(_shape(one, scalar) for one in value) if value else scalar
        return rf"\[{_SPACE}(?:{item}{_SPACE}(?:,{_SPACE}{item}{_SPACE})*)?\]"
    return scalar


def _either(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(patterns))})"


@lru_cache(maxsize=4096)
def _key(key: str) -> str:
    return "".join(rf"\x{byte:02x}" for byte in json.dumps(key, ensure_ascii=False).encode())
