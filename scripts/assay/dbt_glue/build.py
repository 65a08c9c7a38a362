"""What happens at the start and at the end of a build."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

import duckdb

from assay.alerts.notify import notify
from assay.bronze import headers
from assay.bronze.entries import Commit
from assay.bronze.store import Bronze
from assay.contracts import macros, releases
from assay.contracts.loader import errors_in, refuse
from assay.core.database_errors import without_values
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.core.wording import counted, some_of
from assay.dbt_glue.requests import Start, read_start
from assay.dbt_glue.stale_models import stale_models
from assay.engines.engine import Engine
from assay.engines.relation_names import last_built
from assay.health import gold, summary
from assay.health.changes import earlier_verdicts
from assay.health.measure import Measured, Measurer
from assay.health.running import mark_running
from assay.health.state import Failure, load_health, published_at, save_health
from assay.health.status import status_of
from assay.health.status_output import closing_lines
from assay.landing.land import land_feeds
from assay.landing.sources import with_deliveries
from assay.landing.troubles import load_troubles
from assay.publishing.publish import publish_gold
from assay.publishing.run import Run

Say = Callable[[str], None]


class Outcome(NamedTuple):
    """Of publishing."""

    text: str
    is_failure: bool = False
    """Whether it fails a build that dbt would pass."""
    is_unwritten: bool = False


def now() -> datetime:
    return datetime.now(UTC)


def note_not_started(project: Project, error: str) -> None:
    """For a build that holds the lock, and cannot get as far as its first hook."""
    changes = {"started_at": None, "built_at": now(), "error": error}
    save_health(project, load_health(project).model_copy(update=changes))


class Build:
    """One run of dbt, from its first hook to its last. The caller holds the warehouse's lock."""

    def __init__(self, engine: Engine, project: Project, request: str | None, say: Say) -> None:
        """`request` is from the macro `land`. A project that only publishes has none."""
        self._project, self._say = project, say
        self._health = load_health(project)
        self._running = mark_running(project)
        self._note(started_at=now())
        try:
            start = read_start(project, request) if request else None
            self._feeds = {c.feed: c for c in with_deliveries(start.contracts if start else [])}
            self._bronze = self._land(engine, start) if start else Bronze(project)
        except (AssayError, OSError, duckdb.Error) as error:
            self._finish(str(error))
            raise
        built = last_built(project)
        self._earlier = {
            name: earlier_verdicts(engine, built.fates(name))
            for name in self._feeds
            if start and not start.is_sampled
        }

    def end(self, engine: Engine, run: Run) -> None:
        """Gold is published first, so that nothing in the reporting can keep it back."""
        try:
            releases.require_supported(self._project, run.release)
            if notice := releases.upgrade_notice(self._project, run.release or macros.release()):
                self._say(notice)
            self._feeds |= {contract.feed: contract for contract in run.tables}
            run.built.save(self._project)
            run.remember_lineage(self._project, self._feeds)
            self._record_accepted(engine, run)
            self._note(failures=gold.failures(run, self._health.failures))
            outcome = self._publish(engine, run)
            try:
                measured = self._measure(engine, run)
            finally:
                self._say(outcome.text)
            self._alert(run, measured, [gold.NOT_WRITTEN] * outcome.is_unwritten)
        except Exception as failure:
            self._finish(without_values(failure))
            raise
        self._finish(outcome.text if outcome.is_unwritten else None)
        if outcome.is_failure:
            raise AssayError(outcome.text)
        if not run.is_sampled:
            status = status_of(self._project, self._health, self._bronze, now(), running=False)
            for line in closing_lines(status):
                self._say(line)

    def _land(self, engine: Engine, start: Start) -> Bronze:
        project, say = self._project, self._say
        review = macros.Review(contracts=start.contracts, errors=start.errors)
        refuse(errors_in(project, review, start.probes))
        if start.stale_models:
            raise AssayError(
                f"The models are not in step with the contracts ({some_of(start.stale_models)}). "
                "Run `assay scaffold`, then build again."
            )
        bronze = Bronze(project)
        feeds = list(self._feeds.values())
        selected = [contract for contract in feeds if contract.feed in start.selected_feeds]
        if bronze.is_read_only:
            say(f"ASSAY_BRONZE is set: reading {bronze.folder}. Nothing lands or is sent.")
        elif selected and not land_feeds(
            project, bronze, feeds, selected, say, engine, start.extracts
        ):
            say("Nothing new to land.")
        for contract in selected:
            if names := headers.never_delivered(contract, bronze.files):
                say(
                    f"{contract.feed}: an expression in {contract.file} reads {some_of(names)}, "
                    "which no delivery has had, so it is null. Is it spelled as the producer does?"
                )
        engine.expose(bronze, feeds)
        return bronze

    def _measure(self, engine: Engine, run: Run) -> list[Measured]:
        """The feeds that this run judged. The others stay as an earlier one measured them."""
        known = {feed.name: feed for feed in self._health.feeds if feed.name in self._feeds}
        troubles = load_troubles(self._project)
        measurer = Measurer(engine, run, self._feeds, self._bronze, troubles, now())
        judged = self._earlier | dict.fromkeys(contract.feed for contract in run.tables)
        measured = [
            measurer.measure(name, known.get(name), earlier)
            for name, earlier in sorted(judged.items())
            if run.built_in_full(f"fates_{name}")
        ]
        measured += [measurer.held(name, known.get(name)) for name in run.held]
        known |= {one.health.name: one.health for one in measured}
        self._note(feeds=[known[name] for name in sorted(known)])
        for one in measured:
            for line in summary.feed_lines(one.health):
                self._say(line)
        return measured

    def _record_accepted(self, engine: Engine, run: Run) -> None:
        """Before gold shows a delivery, bronze notes that it was accepted, so a rebuild agrees."""
        if self._bronze.is_read_only or not run.built_in_full("audit_deliveries"):
            return
        accepted = engine.rows(f"""
            select sequence from {run.built.deliveries} join bronze._deliveries using (sequence)
            where status = 'accepted' and not was_accepted order by sequence
        """)
        if accepted:
            self._bronze.append(Commit(accepted=[sequence for (sequence,) in accepted]))

    def _publish(self, engine: Engine, run: Run) -> Outcome:
        project = self._project
        kept = " Published gold is as it was." if published_at(project, self._health) else ""
        if reason := run.reason_to_withhold():
            self._note(withheld=reason)
            return Outcome(f"Gold was not published: {reason}.{kept}")
        stale, doubts = stale_models(engine, run)
        self._note(doubts=doubts)
        if stale:
            verb = "is" if len(stale) == 1 else "are"
            reason = f"{some_of([node.title for node in stale])} {verb} stale"
            failures = list(map(gold.stale, stale))
            self._note(withheld=reason, failures=failures)
            told = " ".join(f"{failure.text}. {failure.next_step}" for failure in failures)
            return Outcome(f"Gold was not published: {reason}.{kept} {told}", is_failure=True)
        try:
            erasures = [one for one in self._bronze.erasures if one.action != "readmit"]
            ids = [one.id for one in erasures]
            publication = publish_gold(engine, project, run.marts_after(erasures), self._say, ids)
        except (AssayError, OSError, duckdb.Error) as error:
            self._note(withheld="it could not be written")
            text = f"Could not publish gold: {without_values(error)}. Fix that and build again."
            return Outcome(text, is_failure=True, is_unwritten=True)
        marts = gold.published_marts(publication.counts, run, self._health.marts, now())
        self._note(
            withheld=None, failures=[], published_at=now(), published_on=engine.name, marts=marts
        )
        text = f"Published {counted(len(marts), 'mart')} to {' and '.join(publication.places)}."
        if count := publication.count_unchanged:
            text += f" {'None' if count == len(marts) else len(marts) - count} changed."
        if publication.error:
            text += f" {publication.error}. Fix that and build again."
        return Outcome(text, bool(publication.error), bool(publication.error))

    def _alert(self, run: Run, measured: list[Measured], more: list[Failure]) -> None:
        if self._bronze.is_read_only or run.is_sampled:
            return
        health = self._health
        unsent, note = notify(self._bronze, run, measured, health.failures + more, now(), self._say)
        untried = self._feeds.keys() - {one.health.name for one in measured}
        unsent += [alert for alert in health.unsent if alert.about in untried]
        self._note(unsent=unsent, alert_note=note if measured else note or health.alert_note)

    def _note(self, **changes: Any) -> None:
        self._health = self._health.model_copy(update=changes)
        save_health(self._project, self._health)

    def _finish(self, error: str | None) -> None:
        try:
            self._note(started_at=None, built_at=now(), error=error)
        finally:
            self._running.release()
