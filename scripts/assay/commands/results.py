"""Commands that show what the builds made."""

import sys
from pathlib import Path
from typing import Literal

import click

from assay.commands.shared import example
from assay.project import Project


@click.command(epilog=example('assay query --build "select * from audit.ledger"'))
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
