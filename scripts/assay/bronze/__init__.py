"""The bronze folder: an append-only log, and the Parquet files that it lists."""
