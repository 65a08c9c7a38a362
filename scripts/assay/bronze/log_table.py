"""The log as tables, with what the macros need to know of each file's past."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from assay.bronze import kinship
from assay.bronze.entries import Delivery
from assay.bronze.erased_fields import erased_table
from assay.bronze.log import Log
from assay.bronze.names import is_marker, part_stem
from assay.bronze.shapes import misfits_by_sequence
from assay.contracts.contract import Contract

_MOMENT = pa.timestamp("us", "UTC")
_MISFIT = pa.struct({"ids": pa.list_(pa.string()), "message": pa.string(), "rejects": pa.bool_()})
_SCHEMA = pa.schema(
    {"sequence": pa.int32(), "file_sequence": pa.int32(), "next_whole": pa.int32()}
    | dict.fromkeys(["feed", "delivery", "path", "outcome", "reason", "extent"], pa.string())
    | dict.fromkeys(["checksum", "how_read", "decision", "decision_reason"], pa.string())
    | dict.fromkeys(["rows_in_file", "rows_delivered", "rows_landed", "rows_malformed"], pa.int64())
    | dict.fromkeys(["size_bytes", "name_rank", "reread_in", "cut_line"], pa.int64())
    | dict.fromkeys(["has_successor", "was_accepted", "is_copy", "is_part"], pa.bool_())
    | {"is_correction": pa.bool_(), "withdrawn_start": pa.string()}
    | {"last_name": pa.string(), "last_name_rank": pa.int64()}
    | {"loaded_at": _MOMENT, "shape_ids": pa.list_(pa.string()), "misfits": pa.list_(_MISFIT)}
    | {"ingested_at": _MOMENT, "decided_at": _MOMENT, "decided_by": pa.string()}
)
_DISMISSALS = pa.schema(
    {"feed": pa.string(), "delivery": pa.string(), "sequence": pa.int32()}
    | {"lines": pa.list_(pa.int64()), "reason": pa.string()}
    | {"dismissed_by": pa.string(), "dismissed_at": _MOMENT}
)
_ERASURES = pa.schema(
    dict.fromkeys(["action", "feed", "reason", "decided_by"], pa.string())
    | {"decided_at": _MOMENT, "count_people": pa.int64(), "count_records": pa.int64()}
)


def log_tables(bronze: Log, contracts: Sequence[Contract]) -> dict[str, pa.Table]:
    return {
        "_deliveries": _deliveries(bronze, contracts),
        "_dismissals": _dismissals(bronze),
        "_erased": erased_table(bronze),
        "_erasures": _erasures(bronze),
    }


def _erasures(bronze: Log) -> pa.Table:
    rows = [
        {"action": one.action, "feed": one.feed, "decided_by": one.by, "decided_at": one.at}
        | {"reason": one.reason, "count_people": len(one.people)}
        | {"count_records": sum(one.counts.values())}
        for one in bronze.erasures
    ]
    return pa.Table.from_pylist(rows, _ERASURES)


def _dismissals(bronze: Log) -> pa.Table:
    rows = []
    for one in bronze.dismissals:
        delivery = bronze.deliveries[bronze.position(one.sequence)]
        said = {"feed": delivery.feed, "delivery": delivery.name, "dismissed_by": one.by}
        rows.append(one.model_dump() | said | {"dismissed_at": one.at})
    return pa.Table.from_pylist(rows, _DISMISSALS)


def _deliveries(bronze: Log, contracts: Sequence[Contract]) -> pa.Table:
    by_feed: dict[str, list[Delivery]] = {}
    for delivery in bronze.deliveries:
        by_feed.setdefault(delivery.feed, []).append(delivery)
    rows = [row for deliveries in by_feed.values() for row in _rows(deliveries, bronze)]
    misfits = {n: found for c in contracts for n, found in misfits_by_sequence(bronze, c).items()}
    rows = [row | misfits.get(row["sequence"], {}) for row in rows]
    return pa.Table.from_pylist(rows, _SCHEMA).sort_by("sequence")


def _rows(deliveries: list[Delivery], bronze: Log) -> Iterator[dict[str, Any]]:
    """One feed's deliveries, newest first, since each row depends on what came after it."""
    ranks, paths = kinship.name_ranks(deliveries), kinship.file_paths(deliveries)
    last_names = kinship.last_names(deliveries)
    withdrawn_starts = kinship.withdrawn_starts(deliveries, bronze)
    parts = Counter(map(part_stem, {delivery.name for delivery in deliveries}))
    later_paths = set()
    cut_lines: dict[int, int] = {}
    rows_in_file: dict[int, int] = {}
    next_whole = None
    for delivery in reversed(deliveries):
        decision = bronze.decisions.get(delivery.sequence)
        last_name = last_names.get(delivery.sequence, delivery.name)
        file = -delivery.sequence if delivery.is_copy else delivery.file_sequence
        yield delivery.model_dump() | {
            "delivery": delivery.name,
            "path": paths[delivery.file_sequence],
            "size_bytes": delivery.size,
            "how_read": json.dumps(delivery.how_read, ensure_ascii=False),
            # A growing file's volume is that of the file as it now stands.
            "rows_in_file": rows_in_file.setdefault(file, delivery.rows_in_file),
            "next_whole": next_whole,
            # Earlier releases refused some of the markers that are now ignored.
            "has_successor": delivery.path in later_paths
            or is_marker(delivery.path)
            or (delivery.is_gap and decision is not None),
            "cut_line": cut_lines.get(delivery.file_sequence),
            "is_part": bool(stem := part_stem(delivery.name)) and parts[stem] > 1,
            "is_correction": bool(delivery.how_read.get("is_correction")),
            "name_rank": ranks[delivery.name],
            "last_name": last_name,
            "last_name_rank": ranks[last_name],
            "withdrawn_start": withdrawn_starts.get(delivery.sequence),
            "reread_in": bronze.reread_in.get(delivery.sequence),
            "was_accepted": delivery.sequence in bronze.accepted,
            "decision": decision and decision.action,
            "decision_reason": decision and decision.reason,
            "decided_by": decision and decision.by,
            "decided_at": decision and decision.at,
        }
        later_paths |= {delivery.path, *(part.path for part in delivery.parts)}
        if cut := delivery.cut_line:
            cut_lines[delivery.file_sequence] = min(cut, cut_lines.get(delivery.file_sequence, cut))
        if delivery.extent == "whole":
            next_whole = delivery.sequence
