"""Stores messages as one delivery: each as it came, and each as a record."""

from collections.abc import Iterable, Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from assay.bronze.entries import Delivery
from assay.bronze.erased_fields import erased_fields
from assay.bronze.scans import scan
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.core.sql import literal, read_parquet
from assay.landing.erasing.guard import Guard
from assay.landing.numbering import labelled
from assay.landing.parts import Pending
from assay.landing.progress import Progress
from assay.landing.readers.reading import Contents
from assay.landing.topics.cluster import MESSAGES
from assay.landing.topics.values import Schemas, Values

_BATCH = 10_000


def store_messages(
    pending: Pending,
    entry: Delivery,
    batches: Iterable[pa.Table],
    values: Values,
    guard: Guard,
    progress: Progress,
) -> dict[str, Any]:
    """Returns the fields of the entry that depend on them."""
    part = pending.new_part("messages")

    def numbered() -> Iterator[pa.Table]:
        for table in batches:
            lines = pa.array(part.count_rows + 1 + np.arange(len(table)))
            sequences = pa.repeat(pa.scalar(entry.sequence, pa.int32()), len(table))
            table = table.add_column(0, "_line", lines).add_column(0, "_sequence", sequences)
            yield table
            part.add(guard.messages(table))  # By now it has seen their records.
            progress.add(len(table))

    try:
        found = store_records(pending, entry, numbered(), values, guard)
    finally:
        part.close()
    pending.keep(part, Contents(), entry.sequence)
    kept = pending.files[-1] if part.count_rows else None
    return found | ({"checksum": kept.sha256, "size": kept.size} if kept else {})


def store_records(
    pending: Pending, entry: Delivery, messages: Iterable[pa.Table], values: Values, guard: Guard
) -> dict[str, Any]:
    count = malformed = 0

    def records() -> Iterator[pa.Table]:
        nonlocal count, malformed
        for table in map(values.records, messages):
            count, malformed = (
                count + len(table),
                malformed + len(table) - table["_fault"].null_count,
            )
            yield guard.records(labelled(table, entry), None, {})

    pending.add(records(), None, values.checker.contents, entry.sequence)
    found: dict[str, Any] = dict.fromkeys(["rows_in_file", "rows_delivered", "rows_landed"], count)
    found |= dict.fromkeys(["malformed_in_file", "rows_malformed"], malformed)
    return found | {"how_read": entry.how_read | {"schemas": sorted(values.schema_ids)}}


def in_order_of_time(
    bronze: Bronze, pending: Pending, batches: Iterable[pa.Table]
) -> Iterator[pa.Table]:
    """Merges the partitions by their messages' times. Each keeps its own order."""
    spool = pending.new_part("messages")
    for table in batches:
        spool.add(table)
    spool.close()
    if spool.count_rows:
        yield from _query(
            bronze,
            f"""
            select * from {read_parquet([spool.file])}
            order by max(sent_at) over (partition by partition order by "offset"),
                partition, "offset"
        """,
            MESSAGES,
        )


def decode_again(
    bronze: Bronze, contract: Contract, pending: Pending, entry: Delivery, schemas: Schemas
) -> Delivery:
    own = [f for f in bronze.files if f.kind == "messages" and f.last_sequence == entry.sequence]
    select = f"select * exclude (_sequence) from {scan(list(map(bronze.source, own)))}"
    messages = _query(bronze, select, MESSAGES.insert(0, pa.field("_line", pa.int64())))
    values = Values(schemas, contract.delivery == "cdc")
    guard = Guard(bronze, contract)
    guard.done = erased_fields(bronze)
    found = store_records(pending, entry, messages, values, guard)
    guard.store(pending)
    return entry.model_copy(update=found)


def _query(bronze: Bronze, select: str, schema: pa.Schema) -> Iterator[pa.Table]:
    with duckdb.connect() as connection:
        connection.execute(f"set temp_directory = {literal(str(bronze.incoming / 'sorting'))}")
        for rows in connection.sql(select).to_arrow_reader(_BATCH):
            yield pa.Table.from_batches([rows]).cast(schema)
