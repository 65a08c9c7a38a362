"""Quoting for the SQL that Python writes."""

import glob
from collections.abc import Iterable
from pathlib import Path


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def qualified(*names: str | None) -> str:
    return ".".join(identifier(name) for name in names if name)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def text_list(texts: Iterable[str]) -> str:
    return "cast([" + ", ".join(map(literal, texts)) + "] as varchar[])"


def read_parquet(paths: Iterable[Path], by_name: bool = False) -> str:
    """A scan of exactly these files, whatever `*`, `[` or `=` their folders have in their names."""
    files = text_list(glob.escape(str(path)) for path in paths)
    return f"read_parquet({files}, hive_partitioning = false{', union_by_name = true' * by_name})"
