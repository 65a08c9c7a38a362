"""The lines about a feed that end a build."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.core.wording import counted, duration
from assay.health.state import BlockedDelivery, FeedHealth, Oddity
from assay.landing.decisions import command
from assay.landing.sources import source_of

_MOST_DELIVERIES = 5
_NOTHING = "no new records"
LOOSE_REFERENCE_STEP = (
    "To refer to all of a key, use the feed key `references: [{columns, to, to_columns}]`."
)


def feed_lines(feed: FeedHealth) -> Iterator[str]:
    """What needs a person is left for the closing lines."""
    yield f"{feed.name}: {change_text(feed)}; {_standing(feed)}."
    if count := feed.change.newly_rejected:
        yield f"{feed.name}: {newly_rejected_text(count)}."
    if keys := feed.change.keys:
        counts = f"{keys.added:,} added, {keys.changed:,} changed, {keys.deleted:,} deleted"
        yield f"{feed.name}: in silver, {counts}."
    if feed.remark:
        yield f"{feed.name}: {feed.remark}."
    waiting = [trouble for trouble in feed.troubles if not trouble.needs_action]
    for note in [*waiting[:_MOST_DELIVERIES], *feed.guesses]:
        yield f"{feed.name}: {note}"
    for text in feed.loose_references:
        yield f"{feed.name}: {text}. {LOOSE_REFERENCE_STEP}"


def change_text(feed: FeedHealth) -> str:
    change = feed.change
    passed = change.landed - change.quarantined
    verb = "landed" if source_of(feed.contract).has_deliveries else "judged"
    text = f"{change.landed:,} {verb}, {passed:,} passed, {change.quarantined:,} quarantined"
    text = text if change.landed else "held" if verb == "judged" and feed.blocked else _NOTHING
    return text + (f", {change.recovered:,} left quarantine" if change.recovered else "")


def newly_rejected_text(count: int) -> str:
    return f"{counted(count, 'once-accepted record')} {'is' if count == 1 else 'are'} now rejected"


def lateness(feed: FeedHealth, now: datetime) -> str:
    limit = duration(timedelta(minutes=feed.contract.late_after_minutes or 0))
    if feed.last_delivery_at is None:
        return f"no delivery has been accepted yet, and one is due every {limit}"
    age = duration(now - feed.last_delivery_at)
    return f"its last delivery was {age} ago, and one is due every {limit}"


def blocked_step(contract: Contract, blocked: BlockedDelivery) -> str:
    if blocked.names_columns:
        return f"Make that edit, or ask {contract.owner.name} to undo the change. Then `dbt build`."
    if "`resent: replace`" in blocked.reason:
        return (
            f"Set `resent` in {contract.file}, and run `dbt build`. Releasing it would add its "
            "records to the earlier ones, and `assay withdraw` takes it out."
        )
    if contract.kafka and blocked.status == "refused":
        return f"To accept it: {command('release', contract.feed, blocked.delivery)}"
    return decision_step(contract, blocked, can_release=blocked.status == "held")


def decision_step(contract: Contract, about: BlockedDelivery | Oddity, can_release: bool) -> str:
    if not source_of(contract).has_deliveries:
        return f"If it is wrong, have it loaded again. {macros.how_to_accept(contract.feed)}"
    named = contract.feed, about.delivery, about.sequences
    if not can_release:
        return f"To take it out: {command('withdraw', *named)}"
    withdraw = "`assay withdraw`"
    if about.sequences or about.is_tail:
        withdraw += f" with `--sequence {about.sequence}`"
    return f"If it is wrong, {withdraw} takes it out. If it is right: {command('release', *named)}"


def _standing(feed: FeedHealth) -> str:
    text = f"{feed.fates['current']:,} in silver"
    if feed.count_warned:
        text += f" ({feed.count_warned:,} with warnings)"
    text += f", {feed.fates['quarantined']:,} in quarantine"
    if feed.fates["quarantined"]:
        text += f" ({feed.count_unresolved:,} unresolved, {round(feed.unresolved_percent, 2):g}%)"
    limit = feed.contract.max_quarantined_percent
    if limit is not None and feed.unresolved_percent > limit:
        text += f", above its max_quarantined_percent of {limit:g}"
    return text
