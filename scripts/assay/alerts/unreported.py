"""What each owner has not yet been told. A problem's key comes from bronze and the contracts, so
that a rebuild finds the same ones."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import NamedTuple

from assay.alerts.message import Alert, Item, Kind
from assay.contracts.contract import Contract, Owner
from assay.core.wording import counted
from assay.health import gold, reasons
from assay.health.measure import Measured, as_consumer
from assay.health.reasons import DeliveryReason
from assay.health.state import BlockedDelivery, Cause, Failure, Reason
from assay.health.summary import lateness
from assay.health.sunsets import NEAR_SUNSET, near_sunsets
from assay.landing.sources import source_of
from assay.publishing.run import Node, Run

GOLD = "gold layer"
FAILED = "failed "
UNREADABLE = "unreadable "
_STILL_HELD = "held for "


class GoldProblem(NamedTuple):
    key: str
    item: Item
    reached: list[Node]
    told: Owner | None = None
    """Who hears of it as the owner of a feed."""

    @property
    def owners(self) -> list[Owner]:
        return [node.owner or Owner(name="") for node in self.reached]


def feed_alert(measured: Measured, alerted: Mapping[str, int], now: datetime) -> Alert | None:
    """A reason is news again when more of its delivery's records have it."""
    feed = measured.health
    found = [one for one in measured.reasons if _size(one) > alerted.get(_key(one), 0)]
    others = {key: item for key, item in _of_deliveries(measured, now) if key not in alerted}
    if not (found or others):
        return None
    causes = {(r.rule, r.field): r.causes for r in feed.reasons}
    items = [_item(r, causes.get((r.rule, r.field), [])) for r in reasons.merged(found)]
    sequences = {one.sequence for one in found if not one.reason.is_warning}
    how = "at their source"
    if feed.contract.delivery == "changes" and not feed.contract.origin:
        how = "and send again"
    step = f"`assay rejects {feed.name}` gives the records, to fix {how}."
    return Alert(
        about=feed.name,
        contract_version=feed.contract.version,
        owner=feed.contract.owner.name,
        count_rejected=sum(measured.rejected[sequence] for sequence in sequences),
        items=[*others.values(), *items],
        consumers=feed.consumers,
        next_step=step if sequences else None,
        problems={_key(one): _size(one) for one in found} | dict.fromkeys(others, 1),
    )


def gold_problems(run: Run, failures: list[Failure], today: date) -> Iterator[GoldProblem]:
    for failure in failures:
        item = Item(kind="failed", text=failure.text)
        held = [c for c in run.tables if failure.id in [n.id for n in run.first_models(c.feed)]]
        told = held[0].owner if held and failure.is_hold else None
        yield GoldProblem(FAILED + failure.id, item, gold.reached_by(run, failure.id), told)
    for node in run.nodes:
        if node.mart and (sunset := node.mart.sunset) and sunset <= today + NEAR_SUNSET:
            for reader in (one for one in run.readers(node.id) if one.kind == "exposure"):
                text = f"{reader.name} reads {node.title}, whose sunset is {sunset}"
                key = f"sunset {node.id} {sunset} {reader.name}"
                yield GoldProblem(key, Item(kind="sunset", text=text), [reader])


def gold_alert(problems: list[GoldProblem], alerted: Mapping[str, int]) -> Alert | None:
    new = [problem for problem in problems if problem.key not in alerted]
    if not new:
        return None
    reached = {node.id: node for problem in new for node in problem.reached}
    has_failed = any(problem.item.kind == "failed" for problem in new)
    step = "Published gold stays as it was until a build passes. `assay status` has the next step."
    return Alert(
        about=GOLD,
        items=[problem.item for problem in new],
        consumers=list(map(as_consumer, reached.values())),
        next_step=step if has_failed else None,
        problems={problem.key: 1 for problem in new},
    )


def _is_unannounced(reason: Reason) -> bool:
    return reason.is_warning and reason.rule == "unknown_field"


def _key(one: DeliveryReason) -> str:
    """A field that is let through is news once, not with each delivery."""
    reason = one.reason
    if _is_unannounced(reason):
        return f"field {reason.field}"
    verb = "warned" if reason.is_warning else "rejected"
    return f"{verb} {one.sequence} {reason.rule} {reason.field}"


def _size(one: DeliveryReason) -> int:
    return 1 if _is_unannounced(one.reason) else one.count_ever


def _item(reason: Reason, causes: list[Cause]) -> Item:
    kind: Kind = "warning" if reason.is_warning else "rejected"
    verb = "kept, with a warning" if reason.is_warning else "rejected"
    return Item(
        kind="unannounced" if _is_unannounced(reason) else kind,
        text=f"{counted(reason.count, 'record')} {verb} ({reason.rule}): {reason}",
        count=reason.count,
        rule=reason.rule,
        field=reason.field,
        samples=reason.samples,
        causes=causes,
    )


def lasting_problems(measured: Measured) -> dict[str, int]:
    """The sizes of those that are news again if they go and come back. See `can_end`."""
    feed = measured.health
    keys = [UNREADABLE + trouble.text for trouble in feed.troubles]
    keys += [_key_of_hold(feed.contract, blocked) for blocked in measured.blocked]
    return dict.fromkeys(keys, 1) | {_key(one): _size(one) for one in measured.reasons}


def can_end(key: str, measured: Measured | None) -> bool:
    """The rejects of a table that is judged in place can, unless it is held and so not judged."""
    is_judged_anew = measured and not (
        source_of(measured.health.contract).has_deliveries or measured.blocked
    )
    of_rows = ("rejected ", "warned ") if is_judged_anew else ()
    return key.startswith((FAILED, UNREADABLE, _STILL_HELD, *of_rows))


def _key_of_hold(contract: Contract, blocked: BlockedDelivery) -> str:
    """Each later snapshot is held for the same reason, and that is one event."""
    if blocked.status != "held" or not (contract.origin or blocked.names_columns):
        return f"{blocked.status} {blocked.sequence}"
    gist = re.sub(r"\b[0-9][0-9T:.Z-]*", "", blocked.reason)
    return _STILL_HELD + hashlib.sha256(gist.encode()).hexdigest()[:16]


def _of_deliveries(measured: Measured, now: datetime) -> Iterator[tuple[str, Item]]:
    feed = measured.health
    for blocked in reversed(measured.blocked):
        kind: Kind = "held" if blocked.status == "held" else "refused"
        text = f"{blocked.delivery} is {kind}, and none of it is loaded: {blocked.reason}"
        yield _key_of_hold(feed.contract, blocked), Item(kind=kind, text=text)
    for oddity in reversed(measured.oddities):
        if oddity.kind == "warnings":
            yield f"warning {oddity.sequence}", Item(kind="delivery_warning", text=oddity.text)
        elif oddity.kind != "rejects" and feed.contract.drift != "report":
            yield f"{oddity.kind} {oddity.sequence}", Item(kind=oddity.kind, text=oddity.text)
    for trouble in (one for one in feed.troubles if one.needs_action):
        yield UNREADABLE + trouble.text, Item(kind="refused", text=trouble.text)
    if feed.is_late(now):
        since = feed.last_delivery_at and f"{feed.last_delivery_at.timestamp():.6f}"
        yield f"late {since}", Item(kind="late", text=f"The feed is late: {lateness(feed, now)}")
    for key, text in near_sunsets(feed, now.date()):
        yield key, Item(kind="sunset", text=text)
