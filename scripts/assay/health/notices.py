"""What a person should know of a build, of gold and of each feed, and how much it matters."""

import shlex
from collections.abc import Iterator
from datetime import datetime, timedelta

from assay.bronze.erasures import Erasure
from assay.bronze.log import Log
from assay.contracts.contract import Contract
from assay.core.frozen import Frozen
from assay.core.wording import counted, some_of
from assay.health import summary
from assay.health.state import BlockedDelivery, FeedHealth, Health, Oddity
from assay.health.sunsets import near_sunsets
from assay.landing.sources import source_of
from assay.landing.troubles import Trouble

_WORST_FIRST = ["failed", "erasure", "unreadable", "refused", "held", "late", "unsent"]
_WORST_FIRST += [
    "emptied",
    "unchecked",
    "bypassed",
    "missed deletes",
    "overlap",
    "rejects",
    "drift",
    "warnings",
    "duplicate keys",
]
_USUAL_REJECTS_PERCENT = 5
_EMPTIED_IS_NEWS = timedelta(days=7)


class Notice(Frozen):
    kind: str
    text: str
    next_step: str
    needs_action: bool
    needs_look: bool = False
    """Whether data that is loaded may be wrong. That changes no exit code."""

    @property
    def needs_person(self) -> bool:
        return self.needs_action or self.needs_look

    @property
    def rank(self) -> int:
        return [*_WORST_FIRST, self.kind].index(self.kind)


def _look(kind: str, text: str, step: str) -> Notice:
    return Notice(kind=kind, text=text, next_step=step, needs_action=False, needs_look=True)


def _notice(kind: str, text: str, step: str, needs_action: bool = True) -> Notice:
    return Notice(kind=kind, text=text, next_step=step, needs_action=needs_action)


def of_build(health: Health, running: bool) -> Iterator[Notice]:
    if health.started_at and not running:
        step = "Run `dbt build` again. Nothing is lost or doubled."
        yield _notice("failed", "The last build was stopped or killed.", step)
    elif health.error:
        yield _notice("failed", health.error, "Fix that, and run `dbt build`.")
    for failure in (one for one in health.failures if not one.is_hold):
        step = f"To see why: dbt build --select {shlex.quote(failure.selector)}"
        yield _notice("failed", f"{failure.text}.", failure.next_step or step)
    for alert in health.unsent:
        text = f"The alert about {alert.about} has not reached {alert.to}: {alert.cause}."
        yield _notice(
            "unsent",
            text,
            "Check that server and its ASSAY_* settings, then run `dbt build` to send it again.",
        )
    if health.alert_note:
        step = "Set one of those variables where `dbt build` runs."
        yield _notice("unreachable", health.alert_note, step, needs_action=False)


def of_troubles(troubles: list[Trouble]) -> Iterator[Notice]:
    for one in troubles:
        kind = "unreadable" if one.needs_action else "incomplete"
        yield _notice(kind, f"{one.text}.", one.next_step, one.needs_action)


def of_feed(
    feed: FeedHealth, refused: list[BlockedDelivery], count_landed: int, log: Log, now: datetime
) -> Iterator[Notice]:
    owner, build = feed.contract.owner, "Run `dbt build`."
    for blocked in [*feed.blocked, *refused[-20:]]:
        text = f"{blocked.delivery} is {blocked.status}: {blocked.reason}."
        if blocked not in refused and (decided := _decided(blocked, feed, log)):
            yield decided
        else:
            yield _notice(blocked.status, text, summary.blocked_step(feed.contract, blocked))
    if count := feed.count_blocked - len(feed.blocked):
        query = 'assay query --build "select * from audit.deliveries where needs_action"'
        text = (
            f"{counted(count, 'earlier file')} {'is' if count == 1 else 'are'} held or refused too."
        )
        yield _notice(feed.blocked[0].status, text, f"To list them: {query}")
    if feed.is_late(now):
        yield _notice("late", f"It is late: {summary.lateness(feed, now)}.", f"Ask {owner}.")
    if count_landed:
        text = f"The last build has not judged {counted(count_landed, 'later file')}."
        yield _notice("unjudged", text, build, needs_action=False)
    if count := feed.change.newly_rejected:
        step = "If that was not meant, undo the edit to the contract or the withdrawal, and build."
        yield _notice("rejudged", f"{summary.newly_rejected_text(count)}.", step, False)
    if feed.remark:
        yield _notice("remark", f"{feed.remark}.", f"Ask {owner} to send it again.", False)
    for guess in feed.guesses:
        yield _notice("guess", f"{guess.text}.", guess.next_step, needs_action=False)
    for _, text in near_sunsets(feed, now.date()):
        yield _notice("sunset", f"{text}.", f"Remind {owner}.", needs_action=False)


def of_places(behind: list[str]) -> Iterator[Notice]:
    if behind:
        text = f"The last publication of gold did not finish in {' and '.join(behind)}."
        yield _notice("failed", text, "Run `dbt build` with no selection, which finishes it.")


def of_erasures(unfinished: list[Erasure]) -> Iterator[Notice]:
    for one in unfinished:
        what = "purge" if one.action == "purge" else "erasure"
        text = f"The {what} in {one.feed} of {one.at:%Y-%m-%d} has not reached all that is stored."
        yield _notice(
            "erasure", text, "Run `dbt build` with no selection, and see that it publishes."
        )


def of_unerased(places: list[str], file: str) -> Iterator[Notice]:
    for place in places:
        text = f"An erasure has not reached {place}, where earlier builds published."
        step = f"Build to there once more. If you have removed that, take it out of {file}."
        yield _notice("erasure", text, step)


def of_gold(health: Health, now: datetime) -> Iterator[Notice]:
    for text in health.doubts:
        step = "If it should follow silver, materialize it as `assay_incremental`."
        yield _look("unchecked", text, step)
    for mart in health.marts:
        if mart.emptied and now - mart.emptied.at < _EMPTIED_IS_NEWS:
            before = counted(mart.emptied.count_before, "row")
            step = "If it should have rows, see what changed in its SQL and in the feeds it reads."
            yield _look("emptied", f"The mart {mart.name} had {before}, and is empty now.", step)


def of_contents(feed: FeedHealth, log: Log) -> Iterator[Notice]:
    """What may be wrong in the deliveries that were accepted."""
    contract, limit = feed.contract, feed.contract.max_quarantined_percent
    total = sum(feed.fates.values()) - feed.fates["withdrawn"]
    percent = 100 * feed.count_rejected / (total or 1)
    is_mass = percent > (_USUAL_REJECTS_PERCENT if limit is None else limit)
    if is_mass:
        text = f"Silver lacks {feed.count_rejected:,} of {counted(total, 'record')} "
        text += f"({percent:.3g}%), rejected and unresolved."
        yield _look("rejects", text, _step_for_rejects(contract))
    for oddity in reversed(feed.oddities):
        if oddity.kind != "rejects" and (decided := _decided(oddity, feed, log)):
            yield decided
        elif not (is_mass and oddity.kind == "rejects"):
            yield _look(oddity.kind, f"{oddity.text}.", _step_for(contract, oddity))
    if count := feed.count_oddities - len(feed.oddities):
        step = "Settle those above, or see audit.deliveries and audit.profiles."
        yield _look(feed.oddities[0].kind, f"{count:,} earlier findings are not shown.", step)
    if feed.ties:
        text = (
            f"For {counted(feed.ties.count, 'key')}, one delivery has records that differ, with "
            f"nothing to order them. Silver has one of each, such as {feed.ties.first}."
        )
        step = "Add a column to `key`, or set `duplicate_keys` to `quarantine` or `latest`."
        yield _look("duplicate keys", text, step)
    if feed.missed:
        text = (
            f"The connector took a new snapshot in {feed.missed.delivery}, and silver has "
            f"{counted(feed.missed.count, 'row')} from before it that it has not read."
        )
        step = (
            "If it is complete, they were deleted meanwhile: send a delete for each, or withdraw "
            "the deliveries before it."
        )
        yield _look("missed deletes", text, step)
    if feed.bypassed_by:
        text = f"Its rows reach gold unjudged, through {some_of(feed.bypassed_by)}."
        step = f"Read ref('silver_{feed.name}') there, in place of the source."
        yield _look("bypassed", text, step)
    for text in feed.loose_references:
        yield _notice("reference", f"{text}.", summary.LOOSE_REFERENCE_STEP, needs_action=False)


def _decided(about: BlockedDelivery | Oddity, feed: FeedHealth, log: Log) -> Notice | None:
    """A decision that no build has carried out yet."""
    decision = log.decisions.get(about.sequence)
    if (
        not (decision and source_of(feed.contract).has_deliveries)
        or decision.at <= feed.measured_at
    ):
        return None
    text = f"{decision.by} chose to {decision.action} {about.delivery}."
    return _notice("decided", text, "Run `dbt build`.", needs_action=False)


def _step_for_rejects(contract: Contract) -> str:
    step = f"`assay rejects {contract.feed}` gives them to be fixed"
    can_dismiss = source_of(contract).has_deliveries
    return f"{step}, and `assay dismiss` gives them up." if can_dismiss else f"{step}."


def _step_for(contract: Contract, oddity: Oddity) -> str:
    if oddity.kind == "rejects":
        return _step_for_rejects(contract)
    return oddity.step or summary.decision_step(contract, oddity, can_release=True)
