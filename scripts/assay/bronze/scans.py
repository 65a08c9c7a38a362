"""SQL that reads bronze's Parquet files, without the rows of deliveries that were read again."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from assay.core.sql import read_parquet


class Source(NamedTuple):
    path: Path
    stale: frozenset[int]
    """The deliveries whose records in this file have been replaced."""


def scan(sources: Sequence[Source], sequence: str = "_sequence") -> str:
    """A relation. The files must have the same columns."""
    groups: dict[frozenset[int], list[Path]] = {}
    for path, stale in sources:
        groups.setdefault(stale, []).append(path)
    selects = [
        f"from {read_parquet(paths)}{without(stale, sequence)}" for stale, paths in groups.items()
    ]
    return f"({' union all '.join(selects)})"


def without(stale: frozenset[int], sequence: str = "_sequence") -> str:
    return f" where {sequence} not in ({', '.join(map(str, sorted(stale)))})" if stale else ""


def gone_rows(sources: Sequence[Source]) -> str:
    if sources:
        return f"select sequence, line, gone_in from {scan(sources, 'gone_in')}"
    return "select 0 as sequence, cast(0 as bigint) as line, 0 as gone_in where false"
