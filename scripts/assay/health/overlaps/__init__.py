"""Finds the accepted deliveries that doubled, set back, dropped or wiped out earlier records."""

from assay.health.overlaps import corrections, doubled, late, rewrites, withdrawn
from assay.health.overlaps.feed import Feed
from assay.health.state import FeedHealth, Oddity

_OF_KEYS = [late.by_date, late.by_age, corrections.of_keys, rewrites.dropped, withdrawn.back]
_OF_RECORDS = [
    corrections.of_records,
    doubled.find,
    late.by_age,
    rewrites.of_another_period,
    rewrites.wiped,
    withdrawn.back,
]
_OF_SNAPSHOTS = [late.snapshot, corrections.of_snapshots, withdrawn.snapshot]


def find(feed: Feed, known: FeedHealth | None) -> list[Oddity]:
    """One for a delivery at most. `known` is what an earlier build found, if that still holds."""
    contract = feed.contract
    found: dict[int, Oddity] = {}
    finders = {"changes": _OF_KEYS if contract.key else _OF_RECORDS, "snapshot": _OF_SNAPSHOTS}
    wanted = set() if contract.origin else _unsettled(feed, known) - feed.bronze.confirmed
    for finder in finders.get(contract.delivery, []) if wanted else []:
        for one in finder(feed, wanted - found.keys()):
            found.setdefault(one.sequence, one)
    return list(found.values())


def _unsettled(feed: Feed, known: FeedHealth | None) -> set[int]:
    """One that was found sound stays so, until the contract changes or a person decides."""
    if not known or known.to_compare is None or not known.contract.has_same_terms(feed.contract):
        return feed.accepted
    decided = (feed.bronze.decisions.get(one.sequence) for one in feed.logged)
    if any(decision and decision.at > known.measured_at for decision in decided):
        return feed.accepted
    again = set(known.to_compare)
    return {n for n in feed.accepted if n > known.last_sequence or n in again}
