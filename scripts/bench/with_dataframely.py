"""The whole job with dataframely on Polars: keep the raw rows, validate, deduplicate, and write
the good and the bad. Prints the counts."""

import json
import sys
from pathlib import Path

import dataframely as dy
import polars as pl


class Orders(dy.Schema):
    order_id = dy.Int64()
    customer_id = dy.Int64(min=1)
    status = dy.Enum(["placed", "shipped", "completed", "refunded"])
    amount = dy.Decimal(12, 2, min=0)
    currency = dy.String(regex="^[A-Z]{3}$")
    quantity = dy.Int32(min=1, max=100)
    ordered_at = dy.Datetime(time_zone="UTC")
    updated_at = dy.Datetime(time_zone="UTC")

    @dy.rule()
    def saved_after_placed(cls) -> pl.Expr:
        return pl.col("updated_at") >= pl.col("ordered_at")


def main(file: Path, folder: Path) -> None:
    if file.suffix == ".csv":
        raw = pl.read_csv(file, infer_schema=False)
    else:
        raw = pl.read_ndjson(file, schema=dict.fromkeys(Orders.column_names(), pl.String))
    raw.write_parquet(folder / "raw.parquet")
    moments = pl.col("ordered_at", "updated_at").str.to_datetime(
        "%Y-%m-%dT%H:%M:%SZ", time_zone="UTC", strict=False
    )
    good, bad = Orders.filter(raw.with_columns(moments), cast=True)
    current = good.sort("updated_at").unique("order_id", keep="last")
    current.write_parquet(folder / "good.parquet")
    bad.write_parquet(folder / "bad.parquet")
    print(json.dumps({"landed": len(raw), "current": len(current), "quarantined": len(bad)}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
