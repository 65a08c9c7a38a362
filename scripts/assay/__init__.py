"""Data contracts for dbt on DuckDB."""
