"""Parquet's typed values, which must keep every digit."""

import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.sandbox import column


def test_parquet_keeps_every_digit_and_is_judged_by_its_types(box):
    cases = {
        "exact": ("numeric(38, 2)", pa.array([Decimal("9" * 35 + ".01")], pa.decimal256(50, 2))),
        "single": ("numeric(3, 1)", pa.array([0.1], pa.float32())),
        "whole": ("integer", pa.array([12.0])),
        "day": ("date", pa.array([date(1500, 2, 3)])),
        "clock": ("time", pa.array([time(9, 5)], pa.time64("ns"))),
        "naive": ("timestamp", pa.array([datetime.fromisoformat("2025-01-02T03:04:10")], pa.timestamp("ns"))),
        "zoned": ("timestamptz", pa.array([datetime(2025, 1, 2, 3, 4, 5, 600, UTC)], pa.timestamp("us", "Asia/Tokyo"))),
        "words": ("varchar[]", pa.array([['a"\\', "\n\0"]])),
        "coded": ("varchar", pa.array(["x"]).dictionary_encode()),
        "id": ("uuid", pa.array([uuid.UUID(int=5).bytes], pa.uuid())),
        "flag": ("boolean", pa.array([True])),
    }  # fmt: skip
    columns = [column(name, type_) for name, (type_, _) in cases.items()]
    box.contract("f", [*columns, column("inner", "integer", from_="s.n"), column("m", "json")])
    nested = {"s": [{"n": 5}], "m": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8()))}
    good = pa.table({name: values for name, (_, values) in cases.items()} | nested)
    nulls = pa.table({field.name: pa.nulls(1, field.type) for field in good.schema})
    box.deliver("f", "1.parquet", pa.concat_tables([nulls, good]))
    bad = {"whole": ["12"], "single": [float("nan")], "naive": pa.array([1], pa.timestamp("ns"))}
    box.deliver("f", "2.parquet", pa.table(bad))
    box.build()

    values = [values.to_pylist()[0] for _, values in cases.values()]
    values[1] = Decimal("0.1")
    assert box.silver("f") == [(*values, 5, '{"k":1}'), (None,) * 13]
    assert [fault[1:] for fault in box.faults("f")] == [(1, "type", name) for name in sorted(bad)]


def test_parquet_floats_and_bytes_are_not_changed_by_their_neighbours(box):
    box.contract("f", [column("big", "bigint"), column("text", "varchar")])
    box.deliver(
        "f",
        "a.parquet",
        pa.table({"big": [2.0**60, 1.0, -(2.0**62) - 1024], "text": [b"hello", b"\xff", None]}),
    )
    assert box.build().silver("f") == [(-(2**62) - 1024, None), (2**60, "hello")]
    assert box.faults("f") == [("a.parquet", 2, "type", "text")]


def test_parquet_values_that_have_no_text_do_not_pass_as_text(box):
    box.contract(
        "f", [column("span", "varchar"), column("day", "varchar"), column("at", "varchar")]
    )
    file = box.deliver("f", "a.parquet", "")
    values = "interval 3 day as span, date 'infinity' as day, timestamptz 'infinity' as at"
    box.connection.execute(f"copy (select {values}) to '{file}'")
    assert [fault[2:] for fault in box.build().faults("f")] == [
        ("type", "at"),
        ("type", "day"),
        ("type", "span"),
    ]


def test_int96_keeps_its_nanoseconds_and_is_an_instant_in_utc(box):
    noon = int(datetime(2025, 1, 2, 12, tzinfo=UTC).timestamp()) * 10**9
    table = pa.table({"at": pa.array([noon, noon + 1], pa.timestamp("ns"))})
    feeds = {"plain": {}, "zoned": {"timezone": "Asia/Tokyo"}}
    for feed, format_ in feeds.items():
        box.contract(feed, [column("at", "timestamptz")], format=format_)
        pq.write_table(
            table, box.deliver(feed, "a.parquet", b""), use_deprecated_int96_timestamps=True
        )
    box.build()
    for feed in feeds:
        assert box.silver(feed) == [(datetime(2025, 1, 2, 12, tzinfo=UTC),)]
        assert box.faults(feed) == [("a.parquet", 2, "type", "at")]


@pytest.mark.parametrize("count", [1, 5000])
def test_a_string_that_is_not_utf8_spoils_only_its_record(box, count):
    texts = pa.array([b"good"] * count + [b"caf\xe9"]).view(pa.string())
    box.contract("f", [column("text", "varchar")])
    box.deliver("f", "a.parquet", pa.table({"text": texts}))
    assert box.build().ledger("f") == {"landed": count + 1, "current": count, "quarantined": 1}
    assert box.faults("f") == [("a.parquet", count + 1, "type", "text")]


def test_a_flat_file_still_shows_a_late_long_number_and_a_column_that_is_not_declared(box):
    amounts = pa.array([Decimal(1)] * 20_000 + [Decimal("12345678901234567.89")])
    box.contract("f", [column("n", "numeric(20, 2)")])
    box.deliver("f", "a.parquet", pa.table({"n": amounts}))
    box.build()
    box.deliver("f", "b.parquet", pa.table({"n": [1], "m": ["x"]}))
    assert box.build().rows("select max(n) from silver.f") == [(amounts[-1].as_py(),)]
    assert box.faults("f") == [("b.parquet", 1, "unknown_field", "m")]
