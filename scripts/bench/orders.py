"""Writes the benchmark's orders. A record depends only on its number, so every run has the same."""

from pathlib import Path

import duckdb
from openpyxl import Workbook

from assay.core.sql import literal

_FIELDS = "order_id, customer_id, status, amount, currency, quantity, ordered_at, updated_at"
_STATUSES = ["placed", "shipped", "completed", "refunded"]
_MOMENT = "strftime(timestamp '2025-01-01' + to_seconds({}), '%Y-%m-%dT%H:%M:%SZ')"


def write_orders(file: Path, count: int, first: int = 0, bad_percent: int = 1) -> None:
    """As CSV, JSON Lines or a workbook, by the file's extension."""
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f".{file.name}")
    options = "format csv" if file.suffix == ".csv" else "format json"
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        records = _records(first, count, bad_percent)
        if file.suffix == ".xlsx":
            _write_workbook(unfinished, connection.execute(records).fetchall())
        else:
            connection.execute(f"copy ({records}) to {literal(str(unfinished))} ({options})")
    unfinished.replace(file)


def _write_workbook(file: Path, rows: list[tuple[object, ...]]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [_FIELDS.split(", "), *rows]:
        sheet.append(row)
    book.save(file)


def split(file: Path, folder: Path, count_records: int) -> None:
    """A CSV file as many small ones, each with the header."""
    folder.mkdir(parents=True)
    header, *lines = file.read_bytes().splitlines(keepends=True)
    for number, start in enumerate(range(0, len(lines), count_records)):
        part = [header, *lines[start : start + count_records]]
        (folder / f"orders_{number}.csv").write_bytes(b"".join(part))


def _records(first: int, count: int, bad_percent: int) -> str:
    """2% update any earlier order. A bad record has one of six faults, which every tool can see."""

    def draw(salt: int, size: object) -> str:
        return f"cast(hash(n, {salt}) % cast({size} as ubigint) as bigint)"

    return f"""
        with drawn as (
            select
                n,
                case when n > 0 and {draw(1, 50)} = 0 then {draw(2, "greatest(n, 1)")} else n end
                    as number,
                case when {draw(3, 100)} < {bad_percent} then {draw(4, 6)} end as fault
            from range({first}, {first + count}) as numbers(n)
        )
        select {_FIELDS} from (
            select
                number + 1 as order_id,
                case when fault is distinct from 0 then {draw(5, 10**6)} + 1 end as customer_id,
                if(fault = 1, 'lost', {_STATUSES}[{draw(6, 4)} + 1]) as status,
                cast(if(fault = 2, -1, 1) * ({draw(7, 10**5)} + 1) as numeric(10, 0)) * 0.01
                    as amount,
                if(fault = 3, 'dollars', ['USD', 'EUR', 'GBP'][{draw(8, 3)} + 1]) as currency,
                {draw(9, 20)} + 1 as quantity,
                if(fault = 4, '2025-02-30T10:00:00Z', {_MOMENT.format("3 * number")}) as ordered_at,
                {_MOMENT.format("if(fault = 5, 3 * number - 60, 3 * n + 1)")} as updated_at
            from drawn
        )
    """
