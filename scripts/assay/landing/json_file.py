"""Reads JSON Lines. Each line is kept as text, so no digit and no key is lost."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assay.landing import json_faults, text
from assay.landing.reading import Reading, Refused, batch
from assay.landing.text import NOT_TEXT, Lines, is_utf8, shown


def read_json_lines(lines: Lines, may_be_one_document: bool) -> Reading:
    first = b"".join(lines.peek(4096).strip().splitlines()[:1]).strip()
    is_spread = first.startswith(b"[") or first.endswith((b"{", b"[", b","))
    # Under a JSON Lines extension, an odd first line may be just one bad record.
    if first in {b"{", b"["} or first.startswith(b"[{") or (may_be_one_document and is_spread):
        raise Refused(
            "the file is a JSON array, or an object spread over lines; "
            "send JSON Lines, with one whole object on each line"
        )
    members: dict[str, None] = {}
    return Reading(
        batches=_batches(lines, members),
        how={"format": "jsonl"} | lines.how,
        members=members,
        needs_original=lines.encoding != "utf-8",
    )


def _batches(lines: Lines, members: dict[str, None]) -> Iterator[pa.Table]:
    while block := lines.peek(text.BLOCK_BYTES):
        plain = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
        pieces = pc.split_pattern(pa.array([plain], pa.binary()), b"\n").flatten()
        try:
            raws, faults = pieces.cast(pa.string()), None
        except pa.ArrowInvalid:
            texts = pieces.to_pylist()
            raws = pa.array(map(shown, texts), pa.string())
            faults = [None if is_utf8(line) else NOT_TEXT for line in texts]
        raws = pc.utf8_trim(raws, " \t\ufeff")
        records = batch(lines.number + np.arange(len(raws)), raws, faults, [])
        lines.advance(len(block))
        yield json_faults.checked(records.filter(pc.not_equal(raws, "")), members)
