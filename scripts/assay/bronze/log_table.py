"""bronze._deliveries: the log as a table, with what the macros need to know of each file's past."""

import json
from collections.abc import Iterator

import pyarrow as pa

from assay.bronze.entries import Delivery
from assay.bronze.log import Log
from assay.bronze.names import natural_key

_MOMENT = pa.timestamp("us", "UTC")
_SCHEMA = pa.schema(
    {"sequence": pa.int32(), "file_sequence": pa.int32(), "next_whole": pa.int32()}
    | dict.fromkeys(["feed", "delivery", "path", "outcome", "reason", "extent"], pa.string())
    | dict.fromkeys(["checksum", "how_read", "decision", "decision_reason"], pa.string())
    | dict.fromkeys(["rows_in_file", "rows_delivered", "rows_landed", "rows_malformed"], pa.int64())
    | dict.fromkeys(["size_bytes", "name_rank", "reread_in"], pa.int64())
    | dict.fromkeys(["has_successor", "was_accepted"], pa.bool_())
    | {"ingested_at": _MOMENT, "decided_at": _MOMENT, "decided_by": pa.string()}
)


def log_table(bronze: Log) -> pa.Table:
    by_feed: dict[str, list[Delivery]] = {}
    for delivery in bronze.deliveries:
        by_feed.setdefault(delivery.feed, []).append(delivery)
    rows = [row for deliveries in by_feed.values() for row in _rows(deliveries, bronze)]
    return pa.Table.from_pylist(rows, _SCHEMA).sort_by("sequence")


def _rows(deliveries: list[Delivery], bronze: Log) -> Iterator[dict[str, object]]:
    """One feed's deliveries, newest first, since each row depends on what came after it."""
    names = sorted({delivery.name for delivery in deliveries}, key=natural_key)
    ranks = {name: rank for rank, name in enumerate(names)}
    later_paths = set()
    rows_in_file: dict[int, int] = {}
    next_whole = None
    for delivery in reversed(deliveries):
        decision = bronze.decisions.get(delivery.sequence)
        yield delivery.model_dump() | {
            "delivery": delivery.name,
            "size_bytes": delivery.size,
            "how_read": json.dumps(delivery.how_read, ensure_ascii=False),
            # A growing file's volume is that of the file as it now stands.
            "rows_in_file": rows_in_file.setdefault(delivery.file_sequence, delivery.rows_in_file),
            "next_whole": next_whole,
            "has_successor": delivery.path in later_paths,
            "name_rank": ranks[delivery.name],
            "reread_in": bronze.reread_in.get(delivery.sequence),
            "was_accepted": delivery.sequence in bronze.accepted,
            "decision": decision and decision.action,
            "decision_reason": decision and decision.reason,
            "decided_by": decision and decision.by,
            "decided_at": decision and decision.at,
        }
        later_paths.add(delivery.path)
        if delivery.extent == "whole":
            next_whole = delivery.sequence
