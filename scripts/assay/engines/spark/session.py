"""Starts Spark, or connects to one that runs."""

import atexit
import os
import re
import shutil
import warnings
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import cast

from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from assay.core.errors import AssayError
from assay.core.project import Project
from assay.engines.spark.tuning import LITTLE_BYTES

_OLDEST = (4, 3)

# The translation counts on these, so a profile cannot change them.
_REQUIRED = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timeType.enabled": "true",
    "spark.sql.variable.substitute": "false",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    # Either would move an expression out of the `try` or the `case` that guards it.
    "spark.sql.subexpressionElimination.enabled": "false",
    "spark.sql.alwaysInlineCommonExpr": "true",
    # A killed build may leave files where a table is written next.
    "spark.sql.legacy.allowNonEmptyLocationInCTAS": "true",
}
_QUICKER = {
    "spark.sql.constraintPropagation.enabled": "false",
    # Java would only interpret a longer method, so Spark is to split such code instead.
    "spark.sql.codegen.hugeMethodLimit": "8000",
    # Spark would parse each statement twice, to find parameters that none has.
    "spark.sql.legacy.parameterSubstitution.constantsOnly": "true",
}
_FOR_LITTLE = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
"""Java's better compiler would take half of a small build's time."""
_USUAL = {
    "spark.app.name": "assay",
    "spark.master": "local[*]",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.catalogImplementation": "hive",
    # Java's regular expressions recurse.
    "spark.executor.extraJavaOptions": "-Xss64m",
}


def start_session(project: Project, stated: Mapping[str, str]) -> SparkSession:
    # Assay hands it no pandas frame.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)
    stated = {key: value for key, value in stated.items() if value}
    if url := stated.pop("spark.remote", None) or os.environ.get("SPARK_REMOTE"):
        return _connect(url, stated)
    return _start(project, stated)


def _connect(url: str, stated: Mapping[str, str]) -> SparkSession:
    """The server has its own master, memory, catalog and folder for tables."""
    from pyspark.sql.connect import client, session

    server = url.partition(";")[0].rpartition("@")[2].rstrip("/")  # A token may follow.
    try:
        # Left alone, a client would keep trying for ten minutes.
        probe = session.SparkSession(url)
        probe.client.set_retry_policies([client.retries.DefaultPolicy(max_retries=4)])
        version = probe.version
        probe.stop()
    except (PySparkException, ValueError):
        raise AssayError(
            f"Spark Connect does not answer at {server}, or refuses this client. See that its "
            "server runs, and that SPARK_REMOTE is as in sc://HOST:15002/;token=TOKEN."
        ) from None
    if tuple(map(int, re.findall("[0-9]+", version)[:2])) < _OLDEST:
        raise AssayError(f"Assay needs Spark 4.3 or later, and {server} is {version}.")
    spark = session.SparkSession.builder.remote(url).getOrCreate()
    atexit.register(spark.stop)
    of_session = {key: value for key, value in stated.items() if spark.conf.isModifiable(key)}
    for key, value in (_QUICKER | of_session | _REQUIRED).items():
        spark.conf.set(key, value)
    return cast(SparkSession, spark)


def _start(project: Project, stated: dict[str, str]) -> SparkSession:
    """Unless `stated` says otherwise, the tables and their catalog are in warehouse/spark."""
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise AssayError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    tables = stated.get("spark.sql.warehouse.dir") or str(project.warehouse / "spark")
    is_local = "://" not in tables
    home = project.root / tables if is_local else project.warehouse / "spark"
    if mark := re.search(r"[][{}*?;]", str(home)):
        raise AssayError(
            f"Spark cannot keep tables in {home}, which has {mark[0]} in its path. "
            "Name another folder in ASSAY_SPARK_WAREHOUSE."
        )
    home.mkdir(parents=True, exist_ok=True)
    settings = (
        _USUAL
        | _QUICKER
        | {
            "spark.hadoop.javax.jdo.option.ConnectionURL": f"jdbc:derby:{home}/catalog;create=true",
            "spark.driver.extraJavaOptions": f"-Xss64m -Dderby.stream.error.file={os.devnull} "
            f"{_FOR_LITTLE if _has_little(project) else ''} "
            f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}",
        }
    )
    settings |= stated | _REQUIRED | {"spark.sql.warehouse.dir": str(home) if is_local else tables}
    if settings["spark.master"].startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    atexit.register(spark.stop)
    return spark


def _has_little(project: Project) -> bool:
    """Java starts before anything lands, so this goes by the folders."""
    size = 0
    for file in chain(project.bronze.rglob("*.parquet"), project.landing.rglob("*")):
        if file.is_file() and (size := size + file.stat().st_size) > LITTLE_BYTES:
            return False
    return not project.landing_url
