"""Fits Spark's settings to the size of the data."""

from pyspark.sql import SparkSession

LITTLE_BYTES = 2**22
"""With less bronze than this, compiling or planning a query again takes longer than running it."""

_BYTES_IN_TASK = 2**24
_TASKS = "spark.sql.shuffle.partitions"
_DEFAULTS = {
    _TASKS: "200",
    "spark.sql.adaptive.enabled": "true",
    "spark.sql.codegen.wholeStage": "true",
    "spark.sql.codegen.factoryMode": "FALLBACK",
}
_FOR_LITTLE = dict(zip(_DEFAULTS, ["1", "false", "false", "NO_CODEGEN"], strict=True))


class Tuning:
    """It leaves alone what the profile or the cluster has set."""

    def __init__(self, spark: SparkSession) -> None:
        self._spark = spark
        self.has_little = True
        self._free = [key for key, usual in _DEFAULTS.items() if spark.conf.get(key) == usual]

    def fit(self, bronze_bytes: int) -> None:
        settings, self.has_little = _FOR_LITTLE, bronze_bytes < LITTLE_BYTES
        if not self.has_little:
            spread = self._spark.range(100_000).selectExpr("spark_partition_id()")
            count_cores = spread.distinct().count()
            settings = _DEFAULTS | {_TASKS: str(max(bronze_bytes // _BYTES_IN_TASK, count_cores))}
        for key in self._free:
            self._spark.conf.set(key, settings[key])
