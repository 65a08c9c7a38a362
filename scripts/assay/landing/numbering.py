"""Gives each delivery its number and its moment, in the log and on its records."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow as pa

from assay.bronze.entries import Delivery


def now() -> datetime:
    return datetime.now(UTC)


def next_place(earlier: Sequence[Delivery]) -> tuple[int, datetime]:
    """Each delivery has a moment of its own, so that history's intervals are never empty."""
    moment = now()
    if earlier and abs(moment - earlier[-1].ingested_at) < timedelta(milliseconds=1):
        moment = max(moment, earlier[-1].ingested_at + timedelta(microseconds=1))
    return earlier[-1].sequence + 1 if earlier else 1, moment


def entry_of_moment(
    earlier: Sequence[Delivery], feed: str, origin: str, prefix: str = "", **fields: Any
) -> Delivery:
    """For a delivery that is no file, and so is named after its time."""
    sequence, moment = next_place(earlier)
    name = f"{prefix}{moment:%Y-%m-%dT%H:%M:%SZ}"
    if any(one.name == name and one.feed == feed for one in earlier):
        name = f"{prefix}{moment:%Y-%m-%dT%H:%M:%S.%fZ}"
    place = {"feed": feed, "sequence": sequence, "file_sequence": sequence, "ingested_at": moment}
    usual = {"path": f"{origin}/{name}", "name": name, "checksum": "", "size": 0}
    return Delivery.model_validate(place | usual | {"outcome": "landed"} | fields)


def labelled(table: pa.Table, entry: Delivery) -> pa.Table:
    names = pa.repeat(pa.scalar(entry.name, pa.string()), len(table))
    if entry.parts:
        names, table = table["_delivery"], table.drop_columns("_delivery")
    labels = {
        "_ingested_at": pa.repeat(
            pa.scalar(entry.ingested_at, pa.timestamp("us", "UTC")), len(table)
        ),
        "_delivery": names,
        "_sequence": pa.repeat(pa.scalar(entry.sequence, pa.int32()), len(table)),
    }
    for name, values in labels.items():
        table = table.add_column(0, name, values)
    return table
