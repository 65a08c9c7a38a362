"""What was last published. Without it everything is written again, so it needs no backup."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from assay.core import disk
from assay.core.project import Project


class Written(BaseModel):
    """A file, and the fingerprints of what is in it."""

    size: int
    modified_ns: int
    holds: dict[str, str]

    @classmethod
    def of(cls, file: Path, holds: dict[str, str]) -> "Written":
        stat = file.stat()
        return cls(size=stat.st_size, modified_ns=stat.st_mtime_ns, holds=holds)


class Change(BaseModel):
    fingerprint: str
    at: datetime


class Ledger(BaseModel):
    marts: dict[str, Change] = {}
    """When each was first published as it now is."""
    files: dict[str, Written] = {}
    """By their paths in the warehouse."""
    names: list[str] = []
    """Each that has been published since the last erasure."""
    places: list[str] = []
    """Each that has been published to since the last erasure."""
    erasures: list[str] = []
    """Those that every place has been cleared for."""
    behind: list[str] = []
    """The places that a publication which has begun has not reached."""

    def held_by(self, warehouse: Path, name: str) -> dict[str, str]:
        """Nothing, if the file is gone or someone has written to it."""
        known, file = self.files.get(name), warehouse / name
        is_intact = known and file.is_file() and Written.of(file, known.holds) == known
        return known.holds if known and is_intact else {}


def load_ledger(project: Project) -> Ledger:
    try:
        return Ledger.model_validate_json((project.scratch / "published.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return Ledger()


def save_ledger(project: Project, ledger: Ledger) -> None:
    disk.write_atomically(project.scratch / "published.json", ledger.model_dump_json().encode())


def unerased_file(project: Project) -> Path:
    """Lists the places that an erasure has not reached. A person may take out one that is gone."""
    return project.warehouse / "unerased.txt"


def load_unerased(project: Project) -> list[str]:
    file = unerased_file(project)
    return list(filter(None, file.read_text("utf-8-sig").splitlines())) if file.exists() else []


def save_unerased(project: Project, places: list[str]) -> None:
    if places:
        disk.write_atomically(unerased_file(project), "".join(f"{p}\n" for p in places).encode())
    else:
        unerased_file(project).unlink(missing_ok=True)
