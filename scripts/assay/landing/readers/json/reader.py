"""Reads JSON: lines, an array, or objects spread over lines. Each record is kept as its text, so no
digit and no key is lost."""

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assay.landing.readers import text
from assay.landing.readers.json import strictness
from assay.landing.readers.json.envelopes import items_at
from assay.landing.readers.json.splitting import Pieces, spread_objects, whole_array
from assay.landing.readers.reading import Reading, TooLong, batch, shown
from assay.landing.readers.text import NOT_TEXT, Lines

_SAMPLE_BYTES = 2**16
_SPACES = " \t\r\n\ufeff"
_IRREGULAR = re.compile(rb"\}[ \t]*\{|[\r\n](?:[^{\r\n]|(?<=[^}\r\n].))", re.DOTALL)
_GAP, _LINE_END = re.compile(r"[\s,]*"), re.compile(r"[\r\n]")
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')


def read_json(lines: Lines, is_named_lines: bool, records: str | None) -> Reading:
    """`records` is the path to them in each document. A file that is an array has no document."""
    while (start := lines.peek_bytes(_SAMPLE_BYTES)) and not start.strip():
        lines.advance(len(start))
    if records and start.lstrip().startswith(b"{"):
        pieces, how = items_at(lines, records), {"format": "json envelope", "records": records}
    else:
        form = _form(start, lines.is_rest(start), is_named_lines)
        split = {"jsonl": _lines, "json array": whole_array, "json": spread_objects}[form]
        pieces, how = _naming_the_key(split(lines)), {"format": form}
    checker = strictness.Checker()
    return Reading(
        batches=map(checker.checked, _read_ahead(_records(*piece) for piece in pieces)),
        how={**how, **lines.how},
        contents=checker.contents,
        needs_original=lines.encoding != "utf-8" or "records" in how,
    )


def _naming_the_key(pieces: Pieces) -> Pieces:
    try:
        yield from pieces
    except TooLong as error:
        raise TooLong(
            f"{error}; if it wraps the records, give their path, as in `format: {{records: data}}`"
        ) from None


def _read_ahead(batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Cuts the next batch on another thread while this one is checked."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(lambda: next(batches, None))
        while (records := coming.result()) is not None:
            coming = thread.submit(lambda: next(batches, None))
            yield records


def _form(start: bytes, is_all: bool, is_named_lines: bool) -> str:
    """By its first lines. One that is not whole is a damaged record, or starts a tall one."""
    first, *rest = [line.rstrip() for line in start.strip().splitlines() if line.strip()] or [b""]
    if first.startswith(b"["):
        is_array = re.match(rb"\[\s*(\{|\]?$)", first) or not is_named_lines
        is_one_of_many = rest and first.endswith(b"]") and _is_whole(first)
        return "json array" if is_array and not is_one_of_many else "jsonl"
    if first.startswith(b"{") and _is_free_form(start, is_all):
        return "json"
    if not first.startswith(b"{") or _is_whole(first) or not rest:
        return "jsonl"
    if (first == b"{" and rest[0].lstrip().startswith(b'"')) or (
        first.endswith(b"[") and not is_named_lines
    ):
        return "json"
    has_records = any(line.startswith(b"{") and _is_whole(line) for line in rest[:3])
    is_tall = first == b"{" or (not is_named_lines and first[-1:] in b",[{")
    return "json" if is_tall and not has_records else "jsonl"


def _is_free_form(start: bytes, is_all: bool) -> bool:
    """Whether the text is valid JSON objects, as far as it goes, but not one on each line."""
    if not _IRREGULAR.search(start.strip()):
        return False
    sample, decoder = start.decode(errors="replace"), json.JSONDecoder(parse_int=str)
    at = count = count_irregular = 0
    while (gap := _GAP.match(sample, at)) and gap.end() < len(sample):
        try:
            at = decoder.raw_decode(sample, gap.end())[1]
        except RecursionError:
            return False
        except json.JSONDecodeError as error:
            is_cut = error.msg.startswith("Unterminated") or len(sample) - error.pos < 8
            if is_all or not is_cut:
                return False
            at = len(sample)
        shares_line = count and not _LINE_END.search(gap[0])
        count += 1
        count_irregular += bool(shares_line or _LINE_END.search(sample, gap.end(), at))
    # One odd line among many is no reason to let a later damaged one spoil its neighbours.
    return count_irregular > 0 and (is_all or 2 * count_irregular >= count)


def _is_whole(line: bytes) -> bool:
    bare = _STRING.sub(b"", line)
    return bare.count(b"{") + bare.count(b"[") == bare.count(b"}") + bare.count(b"]")


def _lines(lines: Lines) -> Iterator[tuple[np.ndarray, pa.Array]]:
    while block := lines.peek(text.BLOCK_BYTES):
        texts, _ = text.split_lines(block)
        numbers = lines.number + np.arange(len(texts))
        lines.advance(len(block), len(texts) - (block[-1:] not in b"\r\n"))
        yield numbers, texts.view(pa.string()) if block.isascii() else texts


def _records(numbers: np.ndarray, texts: pa.Array) -> pa.Table:
    try:
        raws, faults = texts.cast(pa.string()), None
    except pa.ArrowInvalid:
        is_bad = pc.invert(text.are_utf8(texts))
        spelled = [shown(bad).encode() for bad in texts.filter(is_bad).to_pylist()]
        raws = pc.replace_with_mask(texts, is_bad, pa.array(spelled, pa.binary())).cast(pa.string())
        faults = pc.if_else(is_bad, NOT_TEXT, None)
    raws = pc.utf8_trim(raws, _SPACES)
    records, is_filled = batch(numbers, raws, faults, []), pc.not_equal(raws, "")
    return records.filter(is_filled) if is_filled.false_count else records
