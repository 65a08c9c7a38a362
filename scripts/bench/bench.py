"""What every case is given, and what it gives."""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import click

from assay.core import disk
from bench import orders
from bench.timing import Timing, medians, timed
from bench.versions import Version, from_git

DAYS = 100


class Figure(NamedTuple):
    measure: str
    detail: str
    ratio: float | None = None
    target: float | None = None


@dataclass
class Bench:
    folder: Path
    records: int
    runs: int
    against: str

    @cached_property
    def earlier(self) -> Version:
        return from_git(self.against, self.folder / "earlier")

    def repeat(self, once: Callable[[], dict[str, Timing]]) -> dict[str, Timing]:
        """The things that a case compares take turns, so a slow minute hits them all."""
        rounds = []
        for _ in range(self.runs):
            rounds.append(once())
            steps = (
                f"{step} {t.seconds:.1f} s {t.peak_bytes / 1e9:.2f} GB"
                for step, t in rounds[-1].items()
            )
            click.echo(f"  {', '.join(steps)}", err=True)
        return medians(rounds)

    def peer(self, tool: str, file: Path, argument: Path | None = None) -> Timing:
        """Runs bench.with_<tool> in an empty folder."""
        scratch = disk.empty_folder(self.folder / "peer")
        return timed(
            [sys.executable, "-m", f"bench.with_{tool}", file, argument or scratch], scratch
        )

    def orders_file(self, count: int, suffix: str = "csv", first: int = 0, bad: int = 1) -> Path:
        file = self.folder / "data" / f"orders_{first}_{count}_{bad}.{suffix}"
        if not file.exists():
            aside(orders.write_orders, file, count, first, bad)
        return file


def aside(function: Callable[..., None], *arguments: object) -> None:
    """In another process, which keeps this one small."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(function, *arguments).result()


def require_agreement(what: str, counts: dict[str, int], expected: dict[str, int]) -> None:
    if counts != expected:
        raise click.ClickException(f"The counts of {what} differ: {counts} and {expected}.")


def only(took: dict[str, Timing], *steps: str) -> dict[str, Timing]:
    return {step: took[step] for step in steps}


def compared(measure: str, took: dict[str, Timing], target: float | None) -> Figure:
    one, other = (timing.seconds for timing in took.values())
    return Figure(measure, f"{one:.1f} s; {other:.1f} s", one / other, target)
