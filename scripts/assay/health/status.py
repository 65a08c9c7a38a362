"""How things stand now: the last build's measures, updated from the clock and the log."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from assay.bronze.erasures import Erasure, load_register
from assay.bronze.log import Log
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.core.wording import duration
from assay.health import notices
from assay.health.notices import Notice
from assay.health.running import is_running
from assay.health.state import (
    BlockedDelivery,
    FeedHealth,
    Health,
    Reason,
    load_health,
    published_at,
)
from assay.landing.sources import source_of
from assay.landing.troubles import Trouble, load_troubles
from assay.publishing.ledger import load_ledger, load_unerased, unerased_file


class Matter(NamedTuple):
    feed: str | None
    notice: Notice


@dataclass(frozen=True)
class FeedStatus:
    health: FeedHealth
    notices: list[Notice]

    @property
    def needs_action(self) -> bool:
        return any(notice.needs_action for notice in self.notices)

    @property
    def needs_look(self) -> bool:
        return any(notice.needs_look for notice in self.notices)

    @property
    def verdict(self) -> str:
        """The kinds of the notices that need action; or else of those that need a look, or `ok`."""
        kinds = [notice.kind for notice in self.notices if notice.needs_action]
        if not kinds:
            kinds = [notice.kind for notice in self.notices if notice.needs_look]
            kinds += ["rejects"] * bool(self.health.count_unresolved)
        usual = "warnings" if self.health.count_warned else "ok"
        return ", ".join(dict.fromkeys(kinds)) or usual

    def next_step(self, reason: Reason) -> str:
        name, team = self.health.name, self.health.contract.owner.name
        resend = f"Ask {team} to fix them; `assay rejects {name}` gives the records."
        if reason.rule == "unknown_field":
            return f"Add the field to the contract, or ask {team} to leave it out."
        if reason.is_warning:
            return f"They are in silver. Ask {team} to fix them before the rule rejects."
        change = "" if self.health.contract.delivery == "cdc" else " to the contract"
        return {
            "references": "Each enters silver in the first build after its parent is valid.",
            "ambiguous": f"Make that change{change}. The next build recovers the records.",
            "duplicate_key": f"Ask {team} to send the right one, or add a column to `key`.",
            "total_row": "It is not in silver, so sums are right. Nothing needs to be sent again.",
            "version_retired": f"Ask {team} to send them in the current version.",
        }.get(reason.rule, resend)


@dataclass(frozen=True)
class Status:
    now: datetime
    health: Health
    is_running: bool
    published_at: datetime | None
    feeds: list[FeedStatus]
    notices: list[Notice]
    """Of the build and its alerts."""

    @property
    def needs_action(self) -> bool:
        return any(one.needs_action for one in self.notices) or any(
            f.needs_action for f in self.feeds
        )

    @property
    def needs_look(self) -> bool:
        return any(notice.needs_look for _, notice in self.matters)

    @property
    def matters(self) -> list[Matter]:
        """What needs a person, worst first."""
        found = [Matter(None, notice) for notice in self.notices]
        found += [Matter(feed.health.name, one) for feed in self.feeds for one in feed.notices]
        found = [matter for matter in found if matter.notice.needs_person]
        return sorted(found, key=lambda matter: matter.notice.rank)

    @property
    def headline(self) -> str:
        if self.needs_action:
            return "Someone must act"
        return "Someone should look" if self.needs_look else "No one has to act"

    @property
    def has_failed(self) -> bool:
        is_stopped = any(notice.kind == "failed" for notice in self.notices)
        return is_stopped or bool(self.health.failures)

    def age(self, moment: datetime | None) -> str:
        if moment is None:
            return "never"
        span = self.now - moment
        return f"{duration(span)} ago" if span.total_seconds() >= 60 else "just now"

    @property
    def build_text(self) -> str:
        health = self.health
        running = f"A build is running, started {self.age(health.started_at)}. " * self.is_running
        if health.started_at and not self.is_running:
            return f"The last build started {self.age(health.started_at)}, and did not finish."
        if health.built_at is None:
            return f"{running}None has finished yet."
        outcome = "failed" if self.has_failed else "passed"
        return f"{running}The last build {outcome}, {self.age(health.built_at)}."

    @property
    def gold_text(self) -> str:
        text = f"Gold was published {self.age(self.published_at)}."
        text = text if self.published_at else "Gold has not been published."
        withheld = self.health.withheld
        return f"{text} The last build did not publish: {withheld}." if withheld else text


def read_status(project: Project, now: datetime) -> Status:
    health = load_health(project)
    running = bool(health.started_at) and is_running(project)
    if health.started_at and not running:
        health = load_health(project)  # It may have ended just now.
    if not (health.built_at or health.started_at):
        raise AssayError(
            f"No build has reported on {project.shown(project.warehouse)} yet. Run `dbt build`."
        )
    return status_of(project, health, Log(project.bronze), now, running)


def status_of(project: Project, health: Health, log: Log, now: datetime, running: bool) -> Status:
    troubles = load_troubles(project)
    feeds = [_feed_status(feed, troubles.pop(feed.name, []), log, now) for feed in health.feeds]
    others = [one for feed in sorted(troubles) for one in troubles[feed]]
    found = [*notices.of_build(health, running), *notices.of_troubles(others)]
    found += notices.of_gold(health, now)
    found += notices.of_places([] if running else load_ledger(project).behind)
    found += notices.of_erasures(_unfinished(project, health, log))
    found += notices.of_unerased(load_unerased(project), project.shown(unerased_file(project)))
    return Status(now, health, running, published_at(project, health), feeds, found)


def _unfinished(project: Project, health: Health, log: Log) -> list[Erasure]:
    erasures = {
        one.id: one
        for one in [*log.erasures, *([] if project.shared_bronze else load_register(project))]
    }
    logged, published = {one.id for one in log.erasures}, load_ledger(project).erasures
    return [
        one
        for one in erasures.values()
        if one.action != "readmit"
        and (
            one.id not in logged
            or not (health.built_at and one.at < health.built_at)
            or (published_at(project, health) and one.id not in published)
        )
    ]


def _feed_status(feed: FeedHealth, troubles: list[Trouble], log: Log, now: datetime) -> FeedStatus:
    later = [
        d for d in log.deliveries[log.position(feed.last_sequence + 1) :] if d.feed == feed.name
    ]
    later = [one for one in later if not (log.is_withdrawn(one) or one.is_copy)]
    later = later if source_of(feed.contract).has_deliveries else []
    landed = [delivery for delivery in later if delivery.outcome != "refused"]
    refused = [
        BlockedDelivery(
            sequence=d.sequence, delivery=d.name, status="refused", reason=d.reason or ""
        )
        for d in {delivery.path: delivery for delivery in later}.values()
        if d.outcome == "refused"
    ]
    if landed:
        feed = feed.model_copy(update={"last_delivery_at": landed[-1].ingested_at})
    found = [*notices.of_troubles(troubles), *notices.of_feed(feed, refused, len(landed), log, now)]
    return FeedStatus(feed, [*found, *notices.of_contents(feed, log)])
