from pathlib import Path

import click

from sample_shop.shop import generate


@click.command(
    epilog="\b\nExample:\n  python -m sample_shop big/landing --orders 1000000 --days 60"
)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--orders", default=600, show_default=True, type=click.IntRange(100))
@click.option("--days", default=8, show_default=True, type=click.IntRange(8))
@click.option("--seed", default=1, show_default=True)
@click.option("--labels", type=click.Path(path_type=Path), help="A CSV file to list the faults in.")
def main(folder: Path, orders: int, days: int, seed: int, labels: Path | None) -> None:
    """Write the sample shop's deliveries to FOLDER. Memory grows with the orders in one day."""
    generate(folder, orders, days, seed, labels)


main()
