"""Publishes the marts of a build that passed."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import duckdb

from assay.core import disk
from assay.core.database_errors import without_values
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.engines.engine import Engine
from assay.publishing import catalogue
from assay.publishing.editions import Edition, edition_of
from assay.publishing.ledger import (
    Change,
    Ledger,
    load_ledger,
    load_unerased,
    save_ledger,
    save_unerased,
)
from assay.publishing.marts import Mart
from assay.publishing.publishers import PUBLISHERS
from assay.publishing.publishers.publisher import Publisher, Release


class Publication(NamedTuple):
    places: list[str]
    counts: dict[str, int]
    """Each mart's rows."""
    count_unchanged: int
    error: str | None
    """Of a place that could not be written, when others had been."""


def publish_gold(
    engine: Engine,
    project: Project,
    marts: Sequence[Mart],
    say: Callable[[str], None],
    erasures: Sequence[str] = (),
) -> Publication:
    """If it raises, published gold is as it was."""
    taken = {mart.table.lower() for mart in marts}
    if catalogue.NAME in taken:
        raise AssayError(f"a mart is named {catalogue.NAME}, as Assay's own catalogue is")
    editions = [edition_of(engine, mart, _names(mart, taken)) for mart in marts]
    earlier, now = load_ledger(project), datetime.now(UTC)
    ledger = Ledger(marts={one.mart.table: _change(one, earlier, now) for one in editions})
    ledger.names = sorted({*earlier.names, *(name for one in editions for name in one.names)})
    ledger.places, ledger.erasures = earlier.places, earlier.erasures
    listing = catalogue.make_catalogue(engine, editions, ledger.marts)
    listed = [*editions, edition_of(engine, listing, [listing.table])]

    folder = disk.empty_folder(project.scratch / "publishing")
    release = Release(
        engine, project, listed, earlier, ledger, folder, say, list(erasures) != earlier.erasures
    )
    if {one.place() for one in _publishers(release)} & set(load_unerased(project)):
        release = replace(release, follows_erasure=True)
    publishers = _publishers(release)
    try:
        for publisher in publishers:
            publisher.prepare()
        places, error = _commit(release, publishers)
        if not error:
            _finish(release, places, erasures)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    counts = {one.mart.table: one.count_rows for one in editions}
    return Publication(places, counts, sum(one.at != now for one in ledger.marts.values()), error)


def _publishers(release: Release) -> list[Publisher]:
    return [one for one in (kind(release) for kind in PUBLISHERS) if one.applies()]


def _finish(release: Release, places: list[str], erasures: Sequence[str]) -> None:
    ledger = release.ledger
    others = [place for place in ledger.places if place not in places]
    if release.follows_erasure:
        unerased = set(load_unerased(release.project)) - set(places)
        if list(erasures) != ledger.erasures:
            unerased, others = unerased.union(others), []
        save_unerased(release.project, sorted(unerased))
        if not unerased:
            ledger.names = [name for one in release.editions for name in one.names]
    ledger.places, ledger.erasures = [*others, *places], list(erasures)
    save_ledger(release.project, ledger)


def _names(mart: Mart, taken: set[str]) -> list[str]:
    other = mart.unversioned_name
    return [mart.table, other] if other and other.lower() not in taken else [mart.table]


def _change(edition: Edition, earlier: Ledger, now: datetime) -> Change:
    known = earlier.marts.get(edition.mart.table)
    is_same = known and known.fingerprint == edition.fingerprint and edition.is_surveyed
    return known if known and is_same else Change(fingerprint=edition.fingerprint, at=now)


def _commit(release: Release, publishers: list[Publisher]) -> tuple[list[str], str | None]:
    """The ledger says which places are behind, in case the build is killed between two."""
    project, places = release.project, [publisher.place() for publisher in publishers]
    for at, publisher in enumerate(publishers):
        save_ledger(project, release.earlier.model_copy(update={"behind": places[at:]}))
        try:
            publisher.commit()
        except (AssayError, OSError, duckdb.Error) as error:
            if not at:
                save_ledger(project, release.earlier)
                raise
            save_ledger(project, release.ledger.model_copy(update={"behind": places[at:]}))
            return places[:at], f"Could not publish to {places[at]}: {without_values(error)}"
    return places, None
