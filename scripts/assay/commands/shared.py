"""What the subcommands have in common."""

import click

from assay.wording import printable


def say(line: str) -> None:
    click.echo(printable(line))


def example(command: str) -> str:
    return f"\b\nExample:\n  {command}"
