"""A feed's files and their versions, as this build judged them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from assay.bronze import kinship
from assay.bronze.entries import Delivery
from assay.bronze.log import Log
from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.engines.engine import Engine
from assay.health.state import Oddity
from assay.landing.decisions import Action, command, sequences_to_name

Version = list[Delivery]
"""A file as it was written, and then each of its tails."""


@dataclass
class Feed:
    engine: Engine
    bronze: Log
    contract: Contract
    fates: str
    accepted: set[int]
    quarantined: Mapping[int, int]
    """How many of each delivery's records."""

    @cached_property
    def logged(self) -> list[Delivery]:
        return [one for one in self.bronze.deliveries if one.feed == self.contract.feed]

    @cached_property
    def standing(self) -> dict[int, Delivery]:
        return {one.sequence: one for one in self.logged if one.sequence in self.accepted}

    @cached_property
    def landed_files(self) -> list[list[Version]]:
        """The versions of each, oldest first, with those that are held or withdrawn."""
        paths = kinship.file_paths(self.logged)
        files: dict[str, dict[int, Version]] = {}
        for one in (one for one in self.logged if one.outcome == "landed"):
            versions = files.setdefault(paths[one.file_sequence], {})
            versions.setdefault(one.file_sequence, []).append(one)
        return [list(versions.values()) for versions in files.values()]

    @cached_property
    def files(self) -> list[list[Version]]:
        """The same, with only what is accepted."""
        files = (list(filter(None, map(self.kept, versions))) for versions in self.landed_files)
        return list(filter(None, files))

    def kept(self, version: Version) -> Version:
        return [one for one in version if one.sequence in self.accepted]

    def is_open(self, version: Version, wanted: set[int]) -> bool:
        """Whether it is a whole file that is yet to be compared, and that no one has released."""
        is_whole = version[0].extent != "tail" and not version[0].how_read.get("is_correction")
        return is_whole and version[-1].sequence in wanted and not self.is_confirmed(version)

    def is_confirmed(self, version: Version) -> bool:
        return version[0].sequence in self.bronze.confirmed

    def rewritten(self, wanted: set[int]) -> Iterator[tuple[list[Version], Version]]:
        """Each file's earlier versions, and its last."""
        for *earlier, last in self.files:
            if earlier and self.is_open(last, wanted):
                yield earlier, last

    def ask(self, macro: str, *arguments: object) -> list[dict[str, Any]]:
        sql = macros.overlaps_sql(macro, self.contract, self.fates, self.engine.name, *arguments)
        return sorted(self.engine.table(sql).to_pylist(), key=lambda row: row["sequence"])

    def withdraw(self, piece: Delivery) -> str:
        """The command that takes out the version with this piece."""
        return self._command("withdraw", piece)

    def _command(self, action: Action, piece: Delivery) -> str:
        sequences = sequences_to_name(self.bronze, self.contract, piece)
        return command(action, self.contract.feed, piece.name, sequences)

    def oddity(self, one: Delivery, text: str, step: str, accepts: str = "") -> Oddity:
        """`accepts` is what else a release settles."""
        step = f"{step} If it is right as it is{accepts}: {self._command('release', one)}"
        return Oddity(
            sequence=one.sequence, delivery=one.name, kind="overlap", text=text, step=step
        )


def called(earlier: Delivery, later: Delivery) -> str:
    return "an earlier delivery of that name" if earlier.name == later.name else earlier.name
