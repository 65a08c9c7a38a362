"""Commands that change bronze."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from assay.cli.shared import example, require_reason, say
from assay.core.errors import AssayError
from assay.core.lock import current_user, lock_warehouse
from assay.core.project import Project
from assay.core.wording import counted, some_of

if TYPE_CHECKING:
    from assay.contracts.contract import Contract


@click.command(epilog=example("ASSAY_LANDING=/srv/drop assay land"))
def land() -> None:
    """Land what is new into bronze without building. Exits 1 if any is refused or unreadable."""
    from assay.bronze.store import Bronze
    from assay.contracts.loader import read_contracts
    from assay.landing.guesses import guesses
    from assay.landing.land import land_feeds
    from assay.landing.troubles import NO_FEED, load_troubles

    project = Project.around(Path.cwd())
    project.require_own_bronze()
    contracts = read_contracts(project)
    feeds = [contract for contract in contracts if not contract.origin]
    with lock_warehouse(project):
        deliveries = land_feeds(project, Bronze(project), contracts, feeds, say)
    refused = [delivery for delivery in deliveries if delivery.outcome == "refused"]
    for delivery in refused:
        say(f"{delivery.feed}: {delivery.name} is refused: {delivery.reason}.")
    by_feed = load_troubles(project)
    troubles = [*by_feed.get(NO_FEED, [])]
    for contract in feeds:
        own = [delivery for delivery in deliveries if delivery.feed == contract.feed]
        troubles += by_feed.get(contract.feed, [])
        for note in [*by_feed.get(contract.feed, []), *guesses(own, contract.format)]:
            say(f"{contract.feed}: {note}")
    if not deliveries:
        say("Nothing new to land.")
    sys.exit(1 if refused or any(trouble.needs_action for trouble in troubles) else 0)


@click.command(epilog=example("assay reread orders && dbt build"))
@click.argument("feed")
@click.argument("delivery", required=False)
def reread(feed: str, delivery: str | None) -> None:
    """Read a feed's landed files again, or one of them. Exits 1 if one could not be."""
    from assay.bronze.store import Bronze
    from assay.contracts.loader import contract_named, read_contracts
    from assay.landing import rereading
    from assay.landing.decisions import find_deliveries
    from assay.landing.sources import kafka

    project = Project.around(Path.cwd())
    project.require_own_bronze()
    contract = contract_named(read_contracts(project), feed)
    if contract.origin:
        raise AssayError(f"{feed} is a table, so it has no files to read again.")
    with lock_warehouse(project):
        bronze = Bronze(project)
        wanted = [known for known in bronze.deliveries if known.feed == feed]
        wanted = find_deliveries(bronze, contract, delivery) if delivery else wanted
        if not any(known.outcome == "landed" for known in wanted):
            raise AssayError(f"{delivery or feed} has no landed records to read again.")
        if messages := [one for one in wanted if one.reader == "kafka" and not one.is_gap]:
            kafka.reread(bronze, contract, messages, say)
        files = [one for one in wanted if one.reader != "kafka"]
        sys.exit(0 if not files or rereading.reread(project, bronze, contract, files, say) else 1)


def _decision_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--sequence",
            "sequences",
            type=int,
            multiple=True,
            help="Which delivery of that name. Default: the last. May be repeated.",
        ),
        click.option("--by", help="Who decided. Default: your user name."),
        click.option("--reason", required=True, help="Why, for the record."),
        click.argument("delivery"),
        click.argument("feed"),
    ):
        command = option(command)
    return command


@click.command(epilog=example('assay release products 2025-03-04.csv --reason "range was cut"'))
@_decision_options
def release(**options: Any) -> None:
    """Let a held, withdrawn or repeated delivery through, or accept its drift."""
    _decide("release", **options)


@click.command(epilog=example('assay withdraw orders 2025-03-04.csv --reason "test data"'))
@_decision_options
def withdraw(**options: Any) -> None:
    """Take a delivery out, so that earlier versions come back."""
    _decide("withdraw", **options)


@click.command(epilog=example('assay dismiss orders 2025-03-04.csv --line 41 --reason "mistyped"'))
@click.argument("feed")
@click.argument("delivery", required=False)
@click.option("--line", "lines", type=click.IntRange(1), multiple=True, help="May be repeated.")
@click.option("--rule", help="Only the records that break this rule, such as references.")
@click.option("--field", help="Only those with a violation in this field.")
@click.option("--reason", required=True, help="Why, for the record.")
@click.option("--by", help="Who decided. Default: your user name.")
@click.option("--sequence", type=int, help="Which delivery of that name. Default: the last.")
def dismiss(feed: str, reason: str, by: str | None, **options: Any) -> None:
    """Mark rejected records as resolved: some lines, a delivery's, or those that break a rule."""
    from assay.contracts import releases
    from assay.contracts.loader import contract_named, read_contracts
    from assay.health import dismissing

    require_reason(reason)
    chosen = dismissing.Selection(**options)
    if not chosen.delivery and (chosen.lines or chosen.sequence or not chosen.rule):
        raise AssayError("Name a delivery, or give --rule alone for all of the feed's deliveries.")
    project = Project.around(Path.cwd())
    project.require_own_bronze()
    releases.require_upgraded(project, "`assay dismiss`")
    contract = contract_named(read_contracts(project), feed)
    _require_history(contract)
    with lock_warehouse(project):
        count = dismissing.dismiss(project, contract, chosen, by or current_user(), reason)
    done = f"Dismissed {counted(count, 'record')} of {feed}" if count else "Already dismissed"
    say(f"{done}. They stay in quarantine, and the next `dbt build` marks them as resolved.")


def _require_history(contract: "Contract") -> None:
    from assay.contracts import macros
    from assay.landing.sources import source_of

    if not source_of(contract).has_deliveries:
        raise AssayError(
            f"{contract.feed} is a table, judged anew in each build, so there is nothing to decide "
            "on. To keep its history, give its contract `delivery: snapshot`. "
            + macros.how_to_accept(contract.feed)
        )


def _decide(
    action: Literal["release", "withdraw"],
    feed: str,
    delivery: str,
    reason: str,
    by: str | None,
    sequences: tuple[int, ...],
) -> None:
    from assay.bronze.store import Bronze
    from assay.contracts.loader import contract_named, read_contracts
    from assay.landing.decisions import decide, find_deliveries

    require_reason(reason)
    project = Project.around(Path.cwd())
    project.require_own_bronze()
    contract = contract_named(read_contracts(project), feed)
    _require_history(contract)
    with lock_warehouse(project):
        bronze = Bronze(project)
        found = find_deliveries(bronze, contract, delivery, sequences)
        decide(project, bronze, contract, found, action, by or current_user(), reason)
    done = "Released" if action == "release" else "Withdrew"
    say(f"{done} {found[-1].name} of {feed}. The next `dbt build` applies it.")
    taken = {one.sequence for one in found}
    repeats = [
        d.name for d in bronze.deliveries if d.repeat_of in taken and d.name != found[-1].name
    ]
    if repeats and action == "withdraw":
        say(f"{some_of(repeats)} had the same bytes, and will stay out unless released.")
