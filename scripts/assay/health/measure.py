"""Measures a feed at the end of a build, from its fates and the delivery log."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple, TypeVar

from assay.bronze.log import Log
from assay.contracts import macros, releases
from assay.contracts.consumers import Consumer
from assay.contracts.contract import Contract
from assay.contracts.references import loose_references
from assay.core.sql import literal
from assay.core.wording import shortened
from assay.engines.engine import Engine
from assay.health import changes, guesses, oddities, overlaps, reasons
from assay.health.changes import Verdicts
from assay.health.lone_dots import find_lone_dots
from assay.health.overlaps.feed import Feed
from assay.health.reasons import UNRESOLVED, DeliveryReason, Judged
from assay.health.state import (
    FATES,
    BlockedDelivery,
    Change,
    FeedHealth,
    Oddity,
    Point,
    VersionUse,
)
from assay.landing.decisions import sequences_to_name
from assay.landing.sources import source_of
from assay.landing.troubles import Trouble
from assay.publishing.run import Node, Run

_MOST_REASONS = 10
_MOST_BLOCKED = 20
_MOST_ODDITIES = 20
_MOST_POINTS = 60
_RECENT = timedelta(days=7)

Row = dict[str, Any]
About = TypeVar("About", BlockedDelivery, Oddity)


class Measured(NamedTuple):
    health: FeedHealth
    reasons: list[DeliveryReason]
    rejected: dict[int, int]
    """For each delivery, its unresolved records that have a violation of their own."""
    blocked: list[BlockedDelivery]
    oddities: list[Oddity]


def as_consumer(node: Node) -> Consumer:
    return Consumer(kind=node.kind, name=node.title, owner=str(node.owner or ""))


@dataclass
class Measurer:
    engine: Engine
    run: Run
    contracts: Mapping[str, Contract]
    bronze: Log
    troubles: Mapping[str, list[Trouble]]
    now: datetime

    def measure(self, feed: str, known: FeedHealth | None, earlier: Verdicts | None) -> Measured:
        """`known` is the feed as an earlier build reported on it."""
        contract, known_sequence = self.contracts[feed], known.last_sequence if known else 0
        dots = find_lone_dots(self.engine, self.bronze, contract, known)
        copies = {d.sequence for d in self.bronze.deliveries if d.is_copy and d.feed == feed}
        log, is_in_place = self._log(feed), not source_of(contract).has_deliveries
        is_tied = '":is_tied"' if self._judges_wholes else "false"
        # The rows of a table that is judged in place are those of its last state.
        tallies = self._rows(f"""
            select {log[-1]["sequence"] if is_in_place else "_sequence"} as sequence,
                _version as version, _fate as fate, count(*) as n,
                count(*) filter ({UNRESOLVED}) as unresolved,
                count(*) filter ({UNRESOLVED} and _violations[1].rule <> 'delivery_held') as own,
                count(*) filter ({UNRESOLVED} and _violations[1].rule = 'total_row') as totals,
                count(*) filter (_fate = 'current' and _warnings is not null) as warned,
                count(*) filter (_fate = 'current' and {is_tied}) as tied
            from {self.run.built.fates(feed)} where _fate is not null group by _sequence, 2, 3
        """)
        judged = Judged(self.engine, self.contracts, self.run.built)
        has_reasons = any(row["fate"] == "quarantined" or row["warned"] for row in tallies)
        found = reasons.reasons_by_delivery(judged, feed) if has_reasons else []
        blocked = [_blocked(row) for row in log if row["needs_action"]]
        rejected = _sums(tallies, "sequence", "own")
        # One event: the rows of such a delivery are not reported one by one.
        for row in log:
            if row["status"] == "held" and _blocked(row).names_columns:
                found = [one for one in found if one.sequence != row["sequence"]]
                rejected.pop(row["sequence"], None)
        totals = _sums(tallies, "sequence", "totals")  # Silver is right without them.
        lacking = {sequence: count - totals[sequence] for sequence, count in rejected.items()}
        merged = reasons.merged(found)
        accepted = [row for row in log if row["status"] == "accepted"]
        taken = {row["checksum"] for row in accepted}
        repeats = [row for row in log if row["status"] == "repeat" and row["checksum"] in taken]
        repeats = [row for row in repeats if row["sequence"] not in copies]
        is_remarked = accepted and accepted[-1]["reason"] and not accepted[-1]["decision"]
        change = self._change(feed, tallies, known_sequence, earlier)
        # Records that leave quarantine, as when their parent comes, have not been compared.
        compared = None if change.recovered else known
        overlapping = self._overlaps(contract, compared, accepted, tallies)
        drift, odd = self._oddities(contract, log, tallies, lacking)
        odd = sorted([*odd, *(overlapping or [])], key=lambda oddity: oddity.sequence)
        to_compare = {row["sequence"] for row in log if row["status"] == "held"}
        to_compare |= {oddity.sequence for oddity in overlapping or []}
        fates = self.run.built.fates(feed)
        health = FeedHealth(
            contract=contract,
            last_sequence=log[-1]["sequence"] if log else 0,
            last_delivery_at=max(map(_fresh_at, accepted + repeats), default=None),
            measured_at=self.now,
            fates=dict.fromkeys(FATES, 0) | _sums(tallies, "fate", "n"),
            count_unresolved=sum(row["unresolved"] for row in tallies),
            count_warned=sum(row["warned"] for row in tallies),
            change=change,
            reasons=[
                reasons.with_causes(judged, feed, reason) for reason in merged[:_MOST_REASONS]
            ],
            count_reasons=len(merged),
            blocked=[self._named(contract, one) for one in blocked[-_MOST_BLOCKED:]],
            count_blocked=len(blocked),
            remark="{delivery} {reason}".format(**accepted[-1]) if is_remarked else None,
            guesses=list(guesses.all_guesses(self.bronze, contract, dots)),
            dots=dots,
            troubles=self.troubles.get(feed, []),
            oddities=[self._named(contract, one) for one in odd[-_MOST_ODDITIES:]],
            count_oddities=len(odd),
            to_compare=None if overlapping is None else sorted(to_compare),
            traces=drift.traces,
            count_rejected=sum(lacking.values()),
            ties=oddities.find_ties(self.engine, contract, fates, sum(r["tied"] for r in tallies)),
            missed=oddities.find_missed(self.engine, contract, self.run.built.staging(feed), fates)
            if self._judges_wholes
            else None,
            loose_references=[text for _, text in loose_references(contract, self.contracts)],
            bypassed_by=self.run.bypassing(contract),
            series=_series(log, tallies),
            versions=self._versions(feed, log, tallies),
            consumers=self._consumers(feed),
        )
        by_delivery = {1: health.count_rejected} if is_in_place else rejected
        return Measured(health, found, by_delivery, blocked, odd)

    def held(self, feed: str, known: FeedHealth | None) -> Measured:
        """A table that is judged in place, and that this run left as it was."""
        contract, log = self.contracts[feed], self._log(feed)
        blocked = [_blocked(log[-1])]
        now = {
            "contract": contract,
            "measured_at": self.now,
            "change": Change(landed=0, quarantined=0, newly_rejected=0, recovered=0),
            "blocked": blocked,
            "count_blocked": 1,
            "series": _series(log, []),
            "consumers": self._consumers(feed),
        }
        health = known.model_copy(update=now) if known else FeedHealth.model_validate(now)
        return Measured(health, [], {}, blocked, [])

    def _consumers(self, feed: str) -> list[Consumer]:
        return list(map(as_consumer, self.run.consumers(self.run.first_models(feed))))

    def _log(self, feed: str) -> list[Row]:
        if source_of(self.contracts[feed]).has_deliveries:
            sql = f"select * from {self._deliveries(feed)} where feed = {literal(feed)}"
        else:
            sql = macros.logged_deliveries_sql(self.run.built.staging(feed))
        return self._rows(f"{sql} order by sequence")

    @property
    def _judges_wholes(self) -> bool:
        return releases.judges_whole_deliveries(self.run.release or macros.release())

    def _oddities(
        self, contract: Contract, log: list[Row], tallies: list[Row], rejected: dict[int, int]
    ) -> tuple[oddities.Drift, list[Oddity]]:
        in_silver = {row["sequence"] for row in tallies if row["fate"] == "current"}
        confirmed = self.bronze.confirmed
        if not source_of(contract).has_deliveries:
            confirmed = {row["sequence"] for row in log if row["decision"] == "release"}
        deliveries, drift = oddities.in_force(contract, log, in_silver, confirmed), oddities.Drift()
        if self._judges_wholes and contract.drift != "off":
            held = {row["sequence"] for row in log if row["needs_action"]}
            staging = self.run.built.staging(contract.feed)
            drift = oddities.find_drift(self.engine, contract, staging, deliveries, held)
        found = [*oddities.of_rejects(log, rejected), *drift.oddities]
        found += oddities.of_rules(deliveries)
        found += oddities.of_holds(contract, log, _sums(tallies, "sequence", "unresolved"))
        return drift, found

    def _overlaps(
        self, contract: Contract, known: FeedHealth | None, accepted: list[Row], tallies: list[Row]
    ) -> list[Oddity] | None:
        """None if they are not looked for."""
        if not self._judges_wholes or contract.drift == "off":
            return None
        fates = self.run.built.fates(contract.feed)
        standing = {row["sequence"] for row in accepted}
        rejected = _sums([row for row in tallies if row["fate"] == "quarantined"], "sequence", "n")
        feed = Feed(self.engine, self.bronze, contract, fates, standing, rejected)
        return overlaps.find(feed, known)

    def _named(self, contract: Contract, about: About) -> About:
        if not source_of(contract).has_deliveries:
            return about
        piece = self.bronze.deliveries[self.bronze.position(about.sequence)]
        sequences = sequences_to_name(self.bronze, contract, piece)
        return about.model_copy(update={"sequences": sequences, "is_tail": piece.extent == "tail"})

    def _rows(self, sql: str) -> list[Row]:
        return list(self.engine.table(sql).to_pylist())

    def _deliveries(self, feed: str) -> str:
        """A run may have judged this feed and left out the table that needs all feeds."""
        built = self.run.built
        if self.run.built_in_full("audit_deliveries"):
            return built.deliveries
        sql = macros.deliveries_sql(self.contracts[feed], built.staging(feed), self.engine.name)
        return f"({sql})"

    def _change(
        self, feed: str, tallies: list[Row], known_sequence: int, earlier: Verdicts | None
    ) -> Change:
        contract, relation, moved = self.contracts[feed], self.run.built.fates(feed), (0, 0)
        has_rejects = any(row["fate"] == "quarantined" for row in tallies)
        if earlier and (has_rejects or earlier.has_rejects):
            moved = changes.count_moved(self.engine, relation, earlier)
        keys = None
        if contract.delivery == "snapshot" and contract.key:
            keys = changes.key_change(self.engine, feed, relation, self._deliveries(feed))
        fates = _sums([row for row in tallies if row["sequence"] > known_sequence], "fate", "n")
        return Change(
            landed=sum(fates.values()) - fates.get("withdrawn", 0),
            quarantined=fates.get("quarantined", 0),
            newly_rejected=moved[0],
            recovered=moved[1],
            keys=keys,
        )

    def _versions(self, feed: str, log: list[Row], tallies: list[Row]) -> list[VersionUse]:
        arrived = {row["sequence"]: row["ingested_at"] for row in log}
        kept = [row for row in tallies if row["fate"] != "withdrawn"]
        newest = max((row["sequence"] for row in kept), default=0)
        uses = []
        for version in self.contracts[feed].versions:
            own = [row for row in kept if row["version"] == version.version]
            last = max((row["sequence"] for row in own), default=None)
            use = VersionUse(
                version=version.version,
                sunset=date.fromisoformat(version.sunset) if version.sunset else None,
                count_records=sum(row["n"] for row in own),
                last_at=arrived.get(last),
                is_in_use=bool(last) and (last == newest or self.now - arrived[last] < _RECENT),
            )
            uses.append(use)
        return uses


def _sums(rows: list[Row], by: str, of: str) -> dict[Any, int]:
    sums: dict[Any, int] = {}
    for row in rows:
        sums[row[by]] = sums.get(row[by], 0) + row[of]
    return sums


def _fresh_at(row: Row) -> datetime:
    """A table is as fresh as its loader says. The macros of 0.3.0 have no such column."""
    moment: datetime = row.get("loaded_at") or row["ingested_at"]
    return moment


def _blocked(row: Row) -> BlockedDelivery:
    keys = ["sequence", "delivery", "status", "reason"]
    blocked = BlockedDelivery(**{key: row[key] for key in keys})
    reason = shortened(blocked.reason, 1200 if blocked.names_columns else 400)
    return blocked.model_copy(update={"reason": reason})


def _series(log: list[Row], tallies: list[Row]) -> list[Point]:
    """A snapshot's unchanged bad rows are not stored again, but count among its invalid ones."""
    rejected = _sums([row for row in tallies if row["fate"] == "quarantined"], "sequence", "n")
    landed = [row for row in log if row["status"] in {"accepted", "held"}]
    size = -(-len(landed) // _MOST_POINTS) or 1
    groups = [landed[max(end - size, 0) : end] for end in range(len(landed), 0, -size)]
    return [
        Point(
            first=rows[0]["delivery"],
            last=rows[-1]["delivery"],
            arrived_at=rows[-1]["ingested_at"],
            count_deliveries=len(rows),
            count_records=sum(row["rows_delivered"] for row in rows),
            count_rejected=sum(
                max(r["rows_invalid"], rejected.get(r["sequence"], 0)) for r in rows
            ),
        )
        for rows in reversed(groups)
    ]
