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


_report_format = click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "json", "markdown", "github", "junit"]),
    default="text",
    show_default=True,
)


@main.command(epilog=_example("assay check --against origin/main --backtest"))
@click.option("--against", metavar="REF", help="A git branch, tag or commit, or a manifest.json.")
@click.option("--backtest", is_flag=True, help="Also try the contracts on stored records.")
@click.option(
    "--notice-days",
    type=click.IntRange(0, 3650),
    help="The least notice of a sunset. Default: notice_days in waivers.yml, or 30.",
)
@_report_format
@click.option(
    "--summary",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also add the findings to this file, as Markdown.",
)
def check(
    against: str | None, backtest: bool, notice_days: int | None, format_: str, summary: Path | None
) -> None:
    """Lint the project, and stop breaking changes since REF. Exits 1 on an error."""
    from assay.gate.check import check_project
    from assay.gate.output import FORMATS

    report = check_project(Project.around(Path.cwd()), against, backtest, notice_days)
    click.echo(FORMATS[format_](report))
    if summary:
        with summary.open("a", encoding="utf-8") as file:
            file.write(FORMATS["markdown"](report) + "\n")
    sys.exit(0 if report.has_passed else 1)


@main.command(epilog=_example("assay diff v1.json v2.json v3.json --compatibility FULL_TRANSITIVE"))
@click.argument("old", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument(
    "new", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--compatibility",
    type=click.Choice(
        [mode + reach for mode in ("BACKWARD", "FORWARD", "FULL") for reach in ("", "_TRANSITIVE")],
        case_sensitive=False,
    ),
    default="BACKWARD",
    show_default=True,
    help="BACKWARD: the last schema reads what the one before wrote. FORWARD: the reverse. "
    "FULL: both. _TRANSITIVE: against every earlier one.",
)
@_report_format
def diff(old: Path, new: tuple[Path, ...], compatibility: str, format_: str) -> None:
    """Compare JSON Schema, Avro or ODCS files, oldest first. Exits 1 unless proven compatible."""
    from assay.gate.diff import diff
    from assay.gate.output import FORMATS

    report = diff([old, *new], compatibility)
    click.echo(FORMATS[format_](report))
    sys.exit(0 if report.has_passed else 1)


@main.command(epilog=_example("assay adopt daily_sales"))
@click.argument("model")
def adopt(model: str) -> None:
    """Take a model one step towards an enforced contract. Exits 1 while its SQL needs changes."""
    from assay.gate.adopt import adopt_model

    sys.exit(0 if adopt_model(Project.around(Path.cwd()), model, _say) else 1)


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
