"""The quick sandbox, built on Spark. Tests query copies of its relations in DuckDB."""

import os
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import duckdb

from assay.core.project import Project
from assay.engines.scratch.runner import ScratchRunner
from assay.engines.scratch.seeds import seed_query
from assay.engines.spark.dialect.writing import name
from assay.engines.spark.engine import TO_TRANSLATE, SparkEngine
from assay.engines.spark.session import start_session
from support.quick import QuickSandbox

QUICK_START = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"


@cache
def engine():
    """Set up for a few rows, on which compiling anything takes longer than running it."""
    project = Project.at(Path(tempfile.mkdtemp(prefix="assay-spark-")))
    os.environ["JAVA_TOOL_OPTIONS"] = QUICK_START
    settings = {
        "spark.driver.memory": "4g",
        "spark.master": "local[1]",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.codegen.wholeStage": "false",
    }
    return SparkEngine(start_session(project, settings))


class SparkRunner(ScratchRunner):
    adapter_name = "assay_spark"
    quote = staticmethod(name)

    def database_name(self):
        return "spark_catalog"

    def adapter_methods(self):
        return {"to_translate": lambda: TO_TRANSLATE}

    def _macros(self, context):
        def columns(query):
            fields = self.engine.run(query, lambda frame: frame.schema)
            return [SimpleNamespace(name=f.name, dtype=f.dataType.simpleString()) for f in fields]

        of_dbt = {"get_empty_subquery_sql": str, "get_column_schema_from_query": columns}
        return super()._macros({**context, **of_dbt})

    def create_statements(self, kind, relation, select):
        using = "using parquet" if kind == "table" else ""
        return [
            f"drop {kind} if exists {relation}",
            f"create {kind} {relation} {using} as {TO_TRANSLATE} {select}",
        ]

    def load_seed(self, relation, seed):
        rows = self.engine.spark.createDataFrame(duckdb.sql(seed_query(seed)).to_arrow_table())
        rows.write.saveAsTable(str(relation), "parquet", "overwrite")
        return relation


class SparkSandbox(QuickSandbox):
    def forget(self):
        super().forget()
        self.engine, self._uncopied = engine(), []
        for schema in ("bronze", "staging", "silver", "quarantine", "audit", "seeds", "raw"):
            self.engine.rows(f"drop schema if exists {schema} cascade")
            self.connection.execute(f"create schema {schema}")

    def new_runner(self):
        return SparkRunner(self.engine, self.variables)

    @property
    def judged(self):
        ran = {m: s for m, s in self.runner.statements.items() if m.startswith("stg_")}
        feeds = [model.removeprefix("stg_") for model in self.built if model.startswith("stg_")]
        return {feed: ran.get(f"stg_{feed}", "select").split()[0] for feed in feeds}

    def build(self):
        self._is_copied = False
        return super().build()

    def rows(self, sql):
        if not self._is_copied:
            self._is_copied = True
            self._uncopied += [(one.schema, one.identifier) for one in self.built.values()]
        for schema, table in self._uncopied[:]:
            if f"{schema}.{table}" in sql.replace('"', ""):
                self._uncopied.remove((schema, table))
                copied = self.engine.spark.table(f"{schema}.`{table}`").toArrow()
                self.connection.register("copied", copied)
                self.connection.execute(
                    f'create or replace table {schema}."{table}" as from copied'
                )
        return super().rows(sql)

    def save_fates(self, feed):
        self.rows(f"from staging._fates_{feed}")
        return super().save_fates(feed)

    def reason(self, delivery):
        self.rows("from audit.deliveries")
        return super().reason(delivery)

    def _land(self):
        contracts = super()._land()
        self._uncopied = [("bronze", contract.feed) for contract in contracts]
        return contracts
