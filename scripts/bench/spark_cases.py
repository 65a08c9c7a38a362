"""What is measured on Spark, in a session of dbt's own."""

import json
import shutil
from collections.abc import Iterator

from bench.bench import Bench, Figure, require_agreement
from bench.projects import DbtProject, orders_project, shop_project
from bench.timing import Timing

_ON_SPARK = ("--target", "spark")


class SparkCases(Bench):
    def spark_shop(self) -> Iterator[Figure]:
        shop = shop_project(self.folder / "shop")

        def once() -> dict[str, Timing]:
            shutil.rmtree(shop.root / "warehouse")
            return {"first": shop.build(*_ON_SPARK)}

        yield Figure("The sample shop on Spark", f"{self.repeat(once)['first'].seconds:.0f} s")

    def spark_orders(self) -> Iterator[Figure]:
        project, file = orders_project(self.folder / "orders"), self.orders_file(self.records)
        more = self.orders_file(self.records // 100, first=self.records)

        def once() -> dict[str, Timing]:
            took = {"first": project.load(file, *_ON_SPARK), "peer": self.peer("pyspark", file)}
            expected = json.loads(took["peer"].output.splitlines()[-1])
            require_agreement("Assay and PySpark", _counts(project), expected)
            project.deliver(more, "orders")
            return took | {"more": project.build(*_ON_SPARK), "same": project.build(*_ON_SPARK)}

        first, peer, added, same = (timing.seconds for timing in self.repeat(once).values())
        measure = f"{self.records:,} orders on Spark, against a plain PySpark job"
        yield Figure(measure, f"{first:.0f} s; {peer:.0f} s", first / peer)
        yield Figure("With 1% more, and with nothing new", f"{added:.0f} s; {same:.0f} s")


def _counts(project: DbtProject) -> dict[str, int]:
    [feed] = json.loads(project.assay("status", "--format", "json"))["feeds"]
    counts = {fate: feed["records"][fate] for fate in ("current", "quarantined")}
    return counts | {"landed": feed["last_build"]["landed"]}
