"""What is measured on the sample shop."""

import shutil
import sys
from collections.abc import Generator, Iterator

import click

from bench.bench import DAYS, Bench, Figure, compared, only, require_agreement
from bench.projects import (
    BIN,
    DbtProject,
    bare_project,
    shop_project,
)
from bench.timing import Timing, timed
from bench.versions import INSTALLED, Version


class ShopCases(Bench):
    def sample_shop(self) -> Iterator[Figure]:
        shop = shop_project(self.folder / "shop")
        bare = bare_project(self.folder / "bare", like=shop)
        took = self.repeat(lambda: {"shop": shop.build(), "bare": bare.build()})
        yield compared("The sample shop, warm, against a bare dbt project", took, 1.2)

    def macro_cache(self) -> Iterator[Figure]:
        cached, uncached = (shop_project(self.folder / name) for name in ("shop", "uncached"))
        uncached.disable_macro_cache()
        took = self.repeat(lambda: {"cached": cached.build(), "uncached": uncached.build()})
        yield compared("The sample shop, warm, with the macro cache and without", took, 0.9)

    def large_shop(self) -> Iterator[Figure]:
        """Once, and one model at a time so that the stages add up. Then a day's orders more."""
        shop = self._shop(self.records)
        landing, later = shop.root / "landing", shop.root / "later"
        last_trading_day = max((landing / "order_items").iterdir()).stem
        for file in [f for f in landing.glob("*/*") if f.name >= last_trading_day]:
            (later / file.parent.name).mkdir(parents=True, exist_ok=True)
            file.rename(later / file.relative_to(landing))
        first = yield from _by_stage(shop, f"The shop at {self.records:,} orders")
        shop.deliver(later, "")
        more = yield from _by_stage(shop, "With 1% more orders")
        yield compared("1% more, against the first build", {"more": more, "first": first}, 0.25)
        published = shop.published_files()
        yield from _by_stage(shop, "With nothing new")
        if published != shop.published_files():
            raise click.ClickException("A build with nothing new wrote some of gold again.")

    def earlier_shop(self) -> Iterator[Figure]:
        """Once, and each version builds the shop that it makes itself."""
        took, counts = {}, []
        for version in (INSTALLED, self.earlier):
            shop = self._shop(self.records, version)
            took[version.name] = shop.build()
            counts.append(shop.counts())
        require_agreement("the two versions", *counts)
        yield compared(f"The shop at {self.records:,} orders, against {self.against}", took, 1 / 2)

    def gate(self) -> Iterator[Figure]:
        """On the shop at a million orders, with a change to a mart that no other reads."""
        shop = self._shop(1_000_000)
        shop.commit()
        file = shop.root / "models/gold/daily_sales.sql"
        sql = file.read_text()
        check = [BIN / "assay", "check", "--against", "HEAD"]

        def once() -> dict[str, Timing]:
            shutil.rmtree(shop.root / "warehouse", ignore_errors=True)
            file.write_text(sql)
            build = shop.build()
            file.write_text(sql.replace("sum(discount_amount)", "sum(2 * discount_amount)"))
            return {
                "build": build,
                "data": timed([*check, "--data"], shop.root, code=1),
                "plain": timed(check, shop.root),
                "parse": timed([BIN / "dbt", "parse", "--no-partial-parse"], shop.root),
            }

        took = self.repeat(once)
        data, plain = only(took, "data", "build"), only(took, "plain", "parse")
        yield compared("`assay check --data` on one mart, against a full build", data, 1)
        yield compared("`assay check`, against one `dbt parse`", plain, 2.2)

    def _shop(self, count_orders: int, version: Version = INSTALLED) -> DbtProject:
        data = self.folder / "data" / f"shop_{count_orders}"
        if not data.exists():
            unfinished = data.with_suffix(".unfinished")
            arguments = [
                unfinished,
                "--orders",
                count_orders,
                "--days",
                DAYS + 2,
            ]  # Two have no trade.
            timed([sys.executable, "-m", "sample_shop", *arguments], self.folder)
            unfinished.rename(data)
        shop = shop_project(self.folder / "shop", version)
        shop.clear()
        shop.deliver(data, "")
        return shop


def _by_stage(shop: DbtProject, title: str) -> Generator[Figure, None, Timing]:
    took = shop.build("--threads", "1")
    stages, landed = shop.stages(), shop.counts()["landed"]
    detail = f"{took.seconds:.0f} s, {took.peak_bytes / 1e9:.1f} GB"
    yield Figure(f"{title}: {landed:,} records to gold", detail)
    for stage, seconds in stages.items():
        yield Figure(f"- {stage}", f"{seconds:.0f} s", seconds / took.seconds)
    return took
