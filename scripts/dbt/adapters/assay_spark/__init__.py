"""Where dbt looks for the profile type `assay_spark`."""

from assay.spark.adapter import PLUGIN as Plugin

__all__ = ["Plugin"]
