"""Lands the changes of a table that another tool loads, as a snapshot."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from assay.bronze.entries import Commit, Delivery, Shape
from assay.bronze.store import Bronze
from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.core.errors import AssayError
from assay.core.frozen import Frozen
from assay.core.interrupts import stop_if_interrupted
from assay.core.sql import identifier
from assay.core.wording import counted
from assay.landing import numbering
from assay.landing.erasing.guard import Guard
from assay.landing.parts import Pending
from assay.landing.progress import Progress
from assay.landing.readers.reading import Contents, batch
from assay.landing.snapshots import keep_differences
from assay.landing.spellings import reads_otherwise, spellings_in
from assay.landing.troubles import Trouble

_EPOCH = datetime.fromtimestamp(0, UTC)
_MOMENT = pa.timestamp("us", "UTC")


class Extract(Frozen):
    """From the macro `table_extract`."""

    types: list[tuple[str, str]]
    survey: str
    rows: str
    versions: str | None = None


class Database(Protocol):
    def rows(self, sql: str) -> Sequence[tuple[Any, ...]]: ...

    def batches(self, sql: str) -> Iterator[pa.Table]: ...


class Survey(Frozen):
    count_rows: int
    count_live: int
    checksum: str
    loaded_us: int | None
    shape: Shape

    @property
    def loaded_at(self) -> datetime | None:
        is_real = self.loaded_us is not None and 0 < self.loaded_us < 2e17
        return _EPOCH + timedelta(microseconds=self.loaded_us or 0) if is_real else None


def missing(contract: Contract) -> Trouble:
    return Trouble(
        text=f"There is no table {contract.origin}, so silver is as its last snapshot left it",
        next_step=f"Load it, or correct its name in {contract.file}.",
    )


def land_table(
    bronze: Bronze, contract: Contract, database: Database, extract: Extract, progress: Progress
) -> Delivery | None:
    """A table that is as it was costs one scan. If it was only loaded again, that is a repeat."""
    own = [delivery for delivery in bronze.deliveries if delivery.feed == contract.feed]
    if any(delivery.shape is None for delivery in own):
        raise AssayError(
            f"Bronze has files for the feed {contract.feed}, which is now a table. Give the "
            f"table's feed another name in {contract.file}, with `identifier` for the table's own."
        )
    survey = _survey(contract, database, extract)
    last = next((one for one in reversed(own) if one.outcome == "landed"), None)
    is_same = last and (last.checksum, _table_of(last)) == (survey.checksum, survey.shape.table)
    if is_same and own[-1].loaded_at == survey.loaded_at:
        return None
    bronze.begin()
    entry, pending = _new_entry(bronze, contract, survey), Pending(bronze, contract.feed)
    # Among the versions of a key, when each was loaded decides, so that is compared too.
    has_versions = bool(last and extract.versions and database.rows(extract.versions))
    if last and is_same and not has_versions:
        found = {"outcome": "repeat", "repeat_of": last.sequence}
        found["reason"] = f"the same rows as {last.name}"
    else:
        guard, types = Guard(bronze, contract), survey.shape.types
        rows = _rows(database.batches(extract.rows), entry, progress)
        rows = (guard.records(table, list(types), types) for table in rows)
        found = _store(bronze, contract, pending, rows, entry, own, has_versions)
        guard.store(pending)
        if _survey(contract, database, extract) != survey:
            # It was written to meanwhile, so the next build must not take it for unchanged.
            found["checksum"] = uuid.uuid4().hex
    delivery = entry.model_copy(update=found)
    bronze.commit(Commit(deliveries=[delivery], files=pending.files), pending.written)
    return delivery


def describe(delivery: Delivery, before: Delivery | None) -> str:
    if delivery.outcome == "repeat":
        return "the table was loaded again with the same rows."
    text = f"landed {counted(delivery.rows_landed, 'new or changed row')} "
    text += f"of {delivery.rows_delivered:,}, as the snapshot {delivery.name}."
    was = before.shape.types if before and before.shape else {}
    now = delivery.shape.types if delivery.shape and was else {}
    changes = [
        f"{name} was {was[name]} and is now {now[name]}"
        if name in was and name in now
        else f"{name} is {'new' if name in now else 'gone'}"
        for name in was | now
        if was.get(name) != now.get(name)
    ]
    return text + (f" Of its columns, {'; '.join(changes)}." if changes else "")


def _survey(contract: Contract, database: Database, extract: Extract) -> Survey:
    [found] = database.rows(extract.survey)
    return Survey(**macros.read_survey(contract, dict(extract.types), found))


def _table_of(delivery: Delivery) -> str | None:
    return delivery.shape.table if delivery.shape else None


def _new_entry(bronze: Bronze, contract: Contract, survey: Survey) -> Delivery:
    return numbering.entry_of_moment(
        bronze.deliveries,
        contract.feed,
        str(contract.origin),
        checksum=survey.checksum,
        reader="table",
        how_read={"format": "table"},
        shape=survey.shape,
        loaded_at=survey.loaded_at,
        rows_in_file=survey.count_live,
    )


def _rows(batches: Iterator[pa.Table], entry: Delivery, progress: Progress) -> Iterator[pa.Table]:
    line = 1
    for rows in batches:
        cells = [column.cast(pa.string()) for column in rows.columns[1:]]
        table = batch(line + np.arange(len(rows)), None, None, cells)
        yield numbering.labelled(table.add_column(3, "_loaded_at", rows[0].cast(_MOMENT)), entry)
        line += len(rows)
        progress.add(len(rows))
        stop_if_interrupted()


def _store(
    bronze: Bronze,
    contract: Contract,
    pending: Pending,
    rows: Iterator[pa.Table],
    entry: Delivery,
    own: list[Delivery],
    has_versions: bool,
) -> dict[str, Any]:
    """The fields of the entry that depend on what was stored."""
    assert entry.shape
    types, landed = entry.shape.types, [one for one in own if one.outcome == "landed"]
    snapshot = pending.spool(rows, list(types))
    snapshot.column_types = types
    spellings = spellings_in(pending, snapshot, contract)
    count = snapshot.count_rows
    found = {"spellings": spellings, "rows_delivered": count}
    last = landed[-1] if landed else None
    has_same_columns = last and last.shape and [*last.shape.types.items()] == [*types.items()]
    if not (last and has_same_columns) or reads_otherwise(last.spellings, spellings):
        pending.keep(snapshot, Contents(), entry.sequence)
        return found | {"extent": "whole", "rows_landed": count}
    since = [one.sequence for one in landed if one.extent == "whole"][-1]
    earlier = [file for file in bronze.files if file.feed == contract.feed]
    cells = {name: identifier(column) for column, name in snapshot.header.items()}
    compared = [cells[name] for name in macros.compared_columns(contract, types)]
    compared.append(macros.present_row(contract, types, cells)[":lost"])
    compared += ["cast(_loaded_at as varchar)"] * has_versions
    count = keep_differences(
        pending, snapshot, Contents(), entry.sequence, since, earlier, compared
    )
    return found | {"extent": "difference", "rows_landed": count}
