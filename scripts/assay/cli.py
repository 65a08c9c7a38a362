"""The `assay` command. Each subcommand imports what it needs, so that `--help` is instant."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import click

from assay.errors import AssayError
from assay.lock import current_user, lock_warehouse
from assay.project import Project
from assay.wording import printable, some_of


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (AssayError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(2)


def _say(line: str) -> None:
    click.echo(printable(line))


def _example(command: str) -> str:
    return f"\b\nExample:\n  {command}"


@click.group(cls=_Commands, epilog=_example("assay init shop && cd shop && dbt build"))
@click.version_option(package_name="dbt-assay")
def main() -> None:
    """Data contracts for dbt. Exits 0 when clean, 1 on findings, and 2 when it could not run."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@main.command(epilog=_example("assay init my_project --empty"))
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--empty", is_flag=True, help="Leave out the sample shop.")
def init(folder: Path, empty: bool) -> None:
    """Make a project that `dbt build` builds at once."""
    from assay.init import init_project

    init_project(folder, empty)
    step = "add a feed as its README.md shows" if empty else "run `dbt build`"
    _say(f"Made a project in {folder}. Go there and {step}.")


@main.command(epilog=_example("assay scaffold && dbt build"))
def scaffold() -> None:
    """Write or update the one-call models that the contracts need."""
    from assay.scaffold import scaffold

    for line in scaffold(Project.around(Path.cwd())) or ["The models are up to date."]:
        _say(line)


@main.command(epilog=_example("ASSAY_LANDING=/srv/drop assay land"))
def land() -> None:
    """Land new files into bronze without building. Exits 1 if one is refused."""
    from assay.bronze.store import Bronze
    from assay.contracts.review import feeds_of, read_contracts
    from assay.landing.land import land_feeds

    project = Project.around(Path.cwd())
    project.require_own_bronze()
    feeds = feeds_of(read_contracts(project))
    with lock_warehouse(project):
        deliveries = land_feeds(project, Bronze(project), feeds, feeds, _say)
    refused = [delivery for delivery in deliveries if delivery.outcome == "refused"]
    for delivery in refused:
        _say(f"{delivery.feed}: {delivery.name} is refused: {delivery.reason}.")
    if not deliveries:
        _say("Nothing new to land.")
    sys.exit(1 if refused else 0)


def _decision_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--sequence", type=int, help="Which delivery of that name. Default: the last."
        ),
        click.option("--by", help="Who decided. Default: your user name."),
        click.option("--reason", required=True, help="Why, for the record."),
        click.argument("delivery"),
        click.argument("feed"),
    ):
        command = option(command)
    return command


@main.command(epilog=_example('assay release products 2025-03-04.csv --reason "range was cut"'))
@_decision_options
def release(**options: Any) -> None:
    """Let a held, withdrawn or repeated delivery through."""
    _decide("release", **options)


@main.command(epilog=_example('assay withdraw orders 2025-03-04.csv --reason "test data"'))
@_decision_options
def withdraw(**options: Any) -> None:
    """Take a delivery out, so that earlier versions come back."""
    _decide("withdraw", **options)


def _decide(
    action: Literal["release", "withdraw"],
    feed: str,
    delivery: str,
    reason: str,
    by: str | None,
    sequence: int | None,
) -> None:
    from assay.bronze.store import Bronze
    from assay.contracts.review import feeds_of, read_contracts
    from assay.landing.decisions import decide, find_deliveries

    if not reason.strip():
        raise AssayError("--reason is empty. Say why, for whoever reads the record later.")
    project = Project.around(Path.cwd())
    project.require_own_bronze()
    feeds = {known.name: known for known in feeds_of(read_contracts(project))}
    if feed not in feeds:
        raise AssayError(f'There is no feed "{feed}". The feeds are: {some_of(list(feeds), 20)}.')
    with lock_warehouse(project):
        bronze = Bronze(project)
        found = find_deliveries(bronze, feeds[feed], delivery, sequence)
        decide(project, bronze, feeds[feed], found, action, by or current_user(), reason)
    done = "Released" if action == "release" else "Withdrew"
    _say(f"{done} {found[-1].name} of {feed}. The next `dbt build` applies it.")
    sequences = {taken.sequence for taken in found}
    repeats = [
        d.name for d in bronze.deliveries if d.repeat_of in sequences and d.name != found[-1].name
    ]
    if repeats and action == "withdraw":
        _say(f"{some_of(repeats)} had the same bytes, and will stay out unless released.")


@main.command(epilog=_example('assay query --build "select * from audit.ledger"'))
@click.argument("sql")
@click.option("--build", is_flag=True, help="Query the build database, which has every layer.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help="json is one object on each line.",
    show_default=True,
)
def query(sql: str, build: bool, format_: Literal["table", "csv", "json"]) -> None:
    """Run a read-only query on published gold."""
    from assay.publishing.query import run_query

    run_query(Project.around(Path.cwd()), sql, build, format_, sys.stdout)
