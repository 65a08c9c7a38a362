import os
import platform
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import click
from tabulate import tabulate

from bench.bench import Figure
from bench.feed_cases import FeedCases
from bench.shape_cases import ShapeCases
from bench.shop_cases import ShopCases
from bench.spark_cases import SparkCases
from bench.versions import RELEASE


class Cases(FeedCases, ShapeCases, ShopCases, SparkCases):
    pass


CASES = {
    case.__name__.replace("_", "-"): case
    for case in (
        Cases.first_load,
        Cases.memory_limit,
        Cases.small_files,
        Cases.drift,
        Cases.table,
        Cases.headers,
        Cases.wide,
        Cases.one_key,
        Cases.enum,
        Cases.many_feeds,
        Cases.infer,
        Cases.workbook,
        Cases.all_bad,
        Cases.sample_shop,
        Cases.macro_cache,
        Cases.gate,
        Cases.validate,
        Cases.kafka,
        Cases.large_shop,
        Cases.earlier_shop,
        Cases.spark_shop,
        Cases.spark_orders,
        Cases.earlier_spark,
    )
}


@click.command(epilog="\b\nExample:\n  python -m bench first-load --records 1000000 --runs 1")
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--records", default=10_000_000, show_default=True, type=click.IntRange(50_000))
@click.option("--runs", default=3, show_default=True, type=click.IntRange(1))
@click.option(
    "--folder",
    default=".bench",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="For the generated files, which are kept, and the projects.",
)
@click.option(
    "--against",
    default=RELEASE,
    show_default="release 0.3.0",
    help="The commit that infer, workbook, spark-shop and the earlier-* cases are compared with.",
)
def main(cases: tuple[str, ...], records: int, runs: int, folder: Path, against: str) -> None:
    """Time CASES, or all of them, and print a Markdown table of medians."""
    cases = cases or tuple(CASES)
    tools = ["dbt-core", "dbt-duckdb", "duckdb", "pyarrow"]
    if "first-load" in cases:
        if not find_spec("dataframely"):
            raise click.ClickException("dataframely is not installed. Run `make bench`.")
        tools += ["dataframely", "polars", "jsonschema"]
    folder.mkdir(parents=True, exist_ok=True)
    bench = Cases(folder.resolve(), records, runs, against)
    figures: list[Figure] = []
    for case in cases:
        click.echo(case, err=True)
        figures += CASES[case](bench)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    click.echo(
        f"{os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()} {platform.machine()}"
    )
    click.echo(", ".join(f"{tool} {version(tool)}" for tool in tools))
    headers = ["Measure", "Figures", "Ratio", "Target"]
    click.echo(tabulate(map(_row, figures), headers, "github", disable_numparse=True))


def _row(figure: Figure) -> list[str]:
    ratio, target = figure.ratio, figure.target
    verdict = (
        f"{target:.2f}, {'met' if ratio <= target else '**missed**'}"
        if target and ratio is not None
        else ""
    )
    return [figure.measure, figure.detail, "" if ratio is None else f"{ratio:.2f}", verdict]


if __name__ == "__main__":
    main()
