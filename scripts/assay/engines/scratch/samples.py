"""Lands files with the build's own readers, in a bronze folder that is thrown away."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path, PurePath
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from assay.bronze.entries import Delivery
from assay.bronze.names import natural_key, version_folder
from assay.bronze.revisions import after_originals
from assay.bronze.store import Bronze
from assay.bronze.views import expose_bronze
from assay.contracts.contract import Contract
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.engines.engine import DuckEngine
from assay.engines.scratch import database
from assay.engines.scratch.runner import ScratchRunner
from assay.landing.arrivals import Arrival, StillChanging
from assay.landing.lander import Lander
from assay.landing.readers.reading import shown
from assay.landing.walk import deliverable

_FEW_RECORDS = 1000


class Landed(NamedTuple):
    connection: DuckDBPyConnection
    """Has the `bronze` schema."""
    runner: ScratchRunner
    bronze: Bronze
    deliveries: list[Delivery]


def sample_arrivals(paths: Sequence[Path]) -> list[Arrival]:
    """Files, and the files in folders. `path` is as the user gave it, and `name` as a build would
    have it: from the folder that was given, with any version or partition that this is in."""
    found: dict[Path, Arrival] = {}
    for path in paths:
        if path.is_dir():
            names = sorted(deliverable(path, "**"), key=lambda name: natural_key(name.as_posix()))
            if not names:
                raise AssayError(f"There are no files in {path}.")
            files = {path / name: name for name in after_originals(names, PurePath.as_posix)}
        elif path.is_file():
            files = {path: Path(path.name)}
        else:
            raise AssayError(f"{path} is not a file. Save the data as one, with its extension.")
        folders = reversed((path if path.is_dir() else path.parent).resolve().parts)
        telling = takewhile(
            lambda one: "=" in one or version_folder(f"{one}/") is not None, folders
        )
        prefix = "".join(f"{_text(Path(one))}/" for one in reversed(list(telling)))
        for file, name in files.items():
            found.setdefault(file.resolve(), Arrival(file, _text(file), prefix + _text(name)))
    return list(found.values())


@contextlib.contextmanager
def land_samples(
    contract: Contract, arrivals: Sequence[Arrival], may_borrow: bool = False
) -> Iterator[Landed]:
    with tempfile.TemporaryDirectory(prefix="assay-") as name:
        folder = Path(name)
        bronze = Bronze(Project(root=folder, landing=folder, warehouse=folder))
        lander = Lander(bronze, contract)
        for arrival in arrivals:
            try:
                lander.land(arrival)
            except StillChanging:
                raise AssayError(f"{arrival.path} changed while being read. Try again.") from None
        lander.commit()
        is_small = may_borrow and sum(one.rows_landed for one in lander.deliveries) <= _FEW_RECORDS
        with database.borrow() if is_small else database.connect(folder) as connection:
            expose_bronze(connection, bronze, [contract])
            runner = ScratchRunner(DuckEngine(connection), has_functions=is_small)
            if len(forms := {file.kind for file in bronze.files} & {"rows", "documents"}) == 1:
                runner.forms[contract.feed] = forms.pop()
            yield Landed(connection, runner, bronze, lander.deliveries)


def _text(path: Path) -> str:
    return shown(os.fsencode(path.as_posix()))
