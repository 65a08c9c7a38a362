"""Which Assay is timed: the installed one, or that of another commit."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from assay.core import disk
from bench.timing import timed

RELEASE = "46628f4"


class Version(NamedTuple):
    name: str = "installed"
    env: Mapping[str, str] = {}


INSTALLED = Version()


def from_git(commit: str, folder: Path) -> Version:
    """It runs with the installed dbt and DuckDB, so that only Assay differs."""
    folder, repository = disk.empty_folder(folder), Path(__file__).parents[2]
    timed(["git", "archive", "--output", folder / "code.tar", commit], repository)
    timed(["tar", "-xf", "code.tar"], folder)
    scripts = folder / "scripts"
    # Release 0.3.0 has neither, and dbt would otherwise import the installed module.
    for name, text in [
        ("dbt_assay.py", ""),
        ("assay/__main__.py", "from assay.cli import main\nmain()\n"),
    ]:
        if not (scripts / name).exists():
            (scripts / name).write_text(text)
    timed([sys.executable, "-m", "compileall", "-q", scripts], folder)
    return Version(commit, {"PYTHONPATH": str(scripts)})
