"""Runs the build's SQL on Spark."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from assay.bronze.log import Log
from assay.bronze.log_table import log_tables
from assay.bronze.views import bronze_views
from assay.contracts.contract import Contract
from assay.core.errors import AssayError
from assay.engines.engine import BATCH_ROWS
from assay.engines.spark.dialect.named_functions import NamedFunctions
from assay.engines.spark.dialect.translation import is_query, parse, translate, write
from assay.engines.spark.dialect.writing import name
from assay.engines.spark.steps import Steps
from assay.engines.spark.tuning import Tuning

TO_TRANSLATE = "/* as DuckDB reads it: */"
"""In a statement of Spark's own, where the query starts."""

_Result = TypeVar("_Result")


@contextlib.contextmanager
def readable_errors() -> Iterator[None]:
    """Without Java's stack, or the plan."""
    try:
        yield
    except PySparkException as error:
        raise AssayError(re.split(r" SQLSTATE|\n", str(error).strip())[0][:2000]) from error
    except Py4JJavaError as error:
        cause = error.java_exception
        while cause.getCause():
            cause = cause.getCause()
        raise AssayError(f"Spark failed: {cause.toString()[:2000]}") from error


class SparkEngine:
    name = "spark"

    def __init__(self, spark: SparkSession) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 20_000))
        self._functions = NamedFunctions()
        self.spark = spark
        self._tuning = Tuning(spark)

    def run(self, sql: str, take: Callable[[DataFrame], _Result]) -> _Result:
        """A query is in DuckDB's SQL. Any other statement is in Spark's, up to TO_TRANSLATE.
        Through Spark Connect, the frame can be read only within `take`."""
        if self._functions.define(sql):
            return take(self.spark.range(0))
        head, _, query = ("", "", sql) if is_query(sql) else sql.partition(TO_TRANSLATE)
        with readable_errors(), Steps(self.spark, self._tuning.has_little) as steps:
            if query:
                tree = self._functions.expand(parse(query))
                is_view = re.search(r"(?i)\bcreate (or replace )?(temporary )?view ", head)
                query = write(tree if is_view else steps.resolve(tree))
            return take(self.spark.sql(head + query))

    def rows(self, sql: str) -> Sequence[tuple[Any, ...]]:
        return self.run(sql, lambda frame: list(frame.collect()))

    def table(self, sql: str) -> pa.Table:
        return self.run(sql, lambda frame: frame.toArrow())

    def batches(self, sql: str) -> Iterator[pa.Table]:
        """They pass through the driver, a partition at a time."""
        frame = self.run(sql, lambda frame: frame.localCheckpoint())
        with readable_errors():
            for (at,) in sorted(frame.selectExpr("spark_partition_id()").distinct().collect()):
                rows = frame.where(f"spark_partition_id() = {at}").toArrow()
                yield from (pa.Table.from_batches([some]) for some in rows.to_batches(BATCH_ROWS))

    def copy(self, sql: str) -> DataFrame | None:
        """It stays on the executors."""
        with readable_errors(), contextlib.suppress(AnalysisException):
            return self.spark.sql(translate(sql)).localCheckpoint()
        return None

    def name_copy(self, name: str, copy: Any) -> None:
        copy.createOrReplaceTempView(name)

    def expose(self, bronze: Log, contracts: Sequence[Contract]) -> None:
        with readable_errors():
            self._tuning.fit(sum(file.size for file in bronze.files))
        self.rows("create schema if not exists bronze")
        for view, select in bronze_views(bronze, contracts, self.name).items():
            self.rows(f"create or replace view bronze.{name(view)} as {TO_TRANSLATE} {select}")
        for table, rows in log_tables(bronze, contracts).items():
            self.store("bronze", table, rows)

    def store(self, schema: str, name: str, rows: pa.Table) -> None:
        self.rows(f"create schema if not exists {schema}")
        with readable_errors():
            frame = self.spark.createDataFrame(rows, from_arrow_schema(rows.schema)).coalesce(1)
            frame.write.saveAsTable(f"{schema}.{name}", "parquet", "overwrite")
