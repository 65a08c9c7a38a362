"""What is measured on Spark, in a session of dbt's own."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.bench import Bench, Figure, compared, require_agreement
from bench.projects import DbtProject, orders_project, shop_project
from bench.timing import Timing


class SparkCases(Bench):
    def spark_shop(self) -> Iterator[Figure]:
        shop = shop_project(self.folder / "shop")
        earlier = shop_project(self.folder / "earlier_shop", self.earlier)

        def first_build(project: DbtProject) -> Timing:
            shutil.rmtree(project.root / "warehouse")
            return _on_spark(project)

        took = self.repeat(lambda: {"first": first_build(shop), "earlier": first_build(earlier)})
        yield compared(f"The sample shop on Spark, against {self.against}", took, 1 / 3)

    def spark_orders(self) -> Iterator[Figure]:
        project, file = orders_project(self.folder / "orders"), self.orders_file(self.records)
        more = self.orders_file(self.records // 100, first=self.records)

        def once() -> dict[str, Timing]:
            took = {"first": _loaded(project, file), "peer": self.peer("pyspark", file)}
            expected = json.loads(took["peer"].output.splitlines()[-1])
            require_agreement("Assay and PySpark", _counts(project), expected)
            project.deliver(more, "orders")
            return took | {"more": _on_spark(project), "same": _on_spark(project)}

        first, peer, added, same = (timing.seconds for timing in self.repeat(once).values())
        measure = f"{self.records:,} orders on Spark, against a plain PySpark job"
        yield Figure(measure, f"{first:.0f} s; {peer:.0f} s", first / peer)
        yield Figure("With 1% more, and with nothing new", f"{added:.0f} s; {same:.0f} s")

    def earlier_spark(self) -> Iterator[Figure]:
        count = self.records // 10
        file, project = self.orders_file(count), orders_project(self.folder / "orders")
        earlier = orders_project(self.folder / "earlier_orders", self.earlier)
        took = self.repeat(
            lambda: {"first": _loaded(project, file), "earlier": _loaded(earlier, file)}
        )
        yield compared(f"{count:,} orders on Spark, against {self.against}", took, 1 / 3)


def _on_spark(project: DbtProject) -> Timing:
    return project.build("--target", "spark")


def _loaded(project: DbtProject, file: Path) -> Timing:
    project.clear()
    project.deliver(file, "orders")
    return _on_spark(project)


def _counts(project: DbtProject) -> dict[str, int]:
    [feed] = json.loads(project.assay("status", "--format", "json"))["feeds"]
    counts = {fate: feed["records"][fate] for fate in ("current", "quarantined")}
    return counts | {"landed": feed["last_build"]["landed"]}
