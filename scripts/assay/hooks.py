"""What happens at the start and at the end of a build."""

from collections.abc import Callable

import duckdb
from duckdb import DuckDBPyConnection

from assay.bronze import headers
from assay.bronze.entries import Commit
from assay.bronze.store import Bronze
from assay.bronze.views import expose_bronze
from assay.contracts.feed import Feed, Frozen, Probe, Problem
from assay.contracts.review import require_sound_contracts
from assay.errors import AssayError
from assay.landing.land import land_feeds
from assay.project import Project
from assay.publishing import summary
from assay.publishing.gold import publish_gold
from assay.publishing.run import Run
from assay.wording import counted, some_of

Say = Callable[[str], None]


class Start(Frozen):
    """What the macro `land` sends."""

    problems: list[Problem]
    probes: list[Probe]
    stale_models: list[str]
    feeds: list[Feed]
    selected_feeds: list[str]


def start_build(connection: DuckDBPyConnection, project: Project, start: Start, say: Say) -> None:
    require_sound_contracts(project, start.feeds, start.problems, start.probes)
    if start.stale_models:
        raise AssayError(
            f"The models are not in step with the contracts ({some_of(start.stale_models)}). "
            "Run `assay scaffold`, then build again."
        )
    bronze = Bronze(project)
    selected = [feed for feed in start.feeds if feed.name in start.selected_feeds]
    if bronze.is_read_only:
        say(f"ASSAY_BRONZE is set: reading {bronze.folder}, and landing nothing.")
    elif selected and not land_feeds(project, bronze, start.feeds, selected, say):
        say("Nothing new to land.")
    for feed in selected:
        if names := headers.never_delivered(feed, bronze.files):
            say(
                f"{feed.name}: an expression in {feed.file} reads {some_of(names)}, which no "
                "delivery has had, so it is null. Is it spelled as the producer does?"
            )
    expose_bronze(connection, bronze, start.feeds)


def end_build(connection: DuckDBPyConnection, project: Project, run: Run, say: Say) -> None:
    if run.built_in_full("audit_ledger"):
        for line in summary.feed_lines(connection):
            say(line)
    if run.built_in_full("audit_deliveries"):
        _record_accepted(connection, project)
        for line in summary.delivery_lines(connection):
            say(line)

    if reason := run.reason_to_withhold():
        kept = " Published gold is as it was." if project.gold_database.exists() else ""
        say(f"Gold was not published: {reason}.{kept}")
        return
    try:
        publish_gold(connection, project, run.marts)
    except (OSError, duckdb.Error) as error:
        raise AssayError(f"Could not publish gold: {error}. Mend that and build again.") from None
    places = f"{project.shown(project.gold_database)} and {project.shown(project.gold_parquet)}/"
    say(f"Published {counted(len(run.marts), 'mart')} to {places}.")


def _record_accepted(connection: DuckDBPyConnection, project: Project) -> None:
    """Before gold shows a delivery, bronze notes that it was accepted, so a rebuild agrees."""
    if project.shared_bronze:
        return
    accepted = connection.execute(
        "select sequence from audit.deliveries inner join bronze._deliveries using (sequence) "
        "where status = 'accepted' and not was_accepted order by sequence"
    ).fetchall()
    if accepted:
        Bronze(project).append(Commit(accepted=[sequence for (sequence,) in accepted]))
