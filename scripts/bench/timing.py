"""Times whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click


class Timing(NamedTuple):
    seconds: float
    peak_bytes: float
    output: str = ""
    cpu_seconds: float = 0


def timed(
    command: Sequence[object], folder: Path, env: Mapping[str, str] | None = None, code: int = 0
) -> Timing:
    """Linux counts this process's own peak into that of a child, so no data is held here."""
    own = {k: v for k, v in os.environ.items() if not k.startswith(("ASSAY_", "DBT_"))}
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=own | dict(env or {}),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        has_failed = os.waitstatus_to_exitcode(status) != code
        errors.seek(0)
        output += errors.read() if has_failed else ""
    if has_failed:
        raise click.ClickException(f"{' '.join(map(str, command))} failed in {folder}:\n{output}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(seconds, peak_bytes, output, usage.ru_utime + usage.ru_stime)


def medians(rounds: Sequence[Mapping[str, Timing]]) -> dict[str, Timing]:
    return {
        name: Timing(
            statistics.median(one[name].seconds for one in rounds),
            statistics.median(one[name].peak_bytes for one in rounds),
            cpu_seconds=statistics.median(one[name].cpu_seconds for one in rounds),
        )
        for name in rounds[0]
    }
