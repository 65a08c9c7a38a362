"""The whole job in plain PySpark: keep the raw rows, validate, deduplicate, and write the good and
the bad. Prints the counts."""

import json
import os
import sys
from pathlib import Path

from pyspark.sql import SparkSession

_TYPES = {
    "order_id": "bigint",
    "customer_id": "bigint",
    "status": "string",
    "amount": "decimal(12, 2)",
    "currency": "string",
    "quantity": "int",
    "ordered_at": "timestamp",
    "updated_at": "timestamp",
}
_IS_GOOD = """coalesce(
    order_id is not null and customer_id >= 1 and amount >= 0 and quantity between 1 and 100
    and status in ('placed', 'shipped', 'completed', 'refunded') and currency rlike '^[A-Z]{3}$'
    and updated_at >= ordered_at, false)"""
_NEWEST_FIRST = "row_number() over (partition by order_id order by updated_at desc)"


def main(file: Path, folder: Path) -> None:
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    settings |= {"spark.driver.memory": "4g", "spark.sql.session.timeZone": "UTC"}
    spark = SparkSession.builder.config(map=dict(settings)).getOrCreate()
    paths = {name: str(folder / name) for name in ("landed", "current", "quarantined")}
    spark.read.csv(str(file), header=True).write.parquet(paths["landed"])
    casts = (f"try_cast({name} as {type_}) as {name}" for name, type_ in _TYPES.items())
    typed = spark.read.parquet(paths["landed"]).selectExpr(*casts)
    ranked = typed.where(_IS_GOOD).selectExpr("*", f"{_NEWEST_FIRST} as nth")
    ranked.where("nth = 1").drop("nth").write.parquet(paths["current"])
    typed.where(f"not {_IS_GOOD}").write.parquet(paths["quarantined"])
    print(json.dumps({name: spark.read.parquet(path).count() for name, path in paths.items()}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
