"""What is measured on one feed."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from bench import orders
from bench.bench import DAYS, Bench, Figure, aside, compared, require_agreement
from bench.projects import (
    BIN,
    DbtProject,
    orders_project,
    table_project,
)
from bench.timing import Timing, timed

_SMALL_FILES = 5000
_AGAIN = """
import assay, sys, time
assay.validate(*sys.argv[1:])
started = time.perf_counter()
assay.validate(*sys.argv[1:])
print(time.perf_counter() - started)
"""
_SCAN = """
import duckdb, time
connection = duckdb.connect("warehouse/build.duckdb", read_only=True)
started = time.perf_counter()
connection.execute("select sum(hash(columns(*))) from raw.orders").fetchall()
print(time.perf_counter() - started)
"""


class FeedCases(Bench):
    def first_load(self) -> Iterator[Figure]:
        project = orders_project(self.folder / "orders")
        for suffix, name in [("csv", "CSV"), ("jsonl", "JSON Lines")]:
            took = self.repeat(lambda suffix=suffix: self._against_peers(project, suffix))  # type: ignore[misc]
            s = {step: timing.seconds for step, timing in took.items()}
            ours, theirs = took["first"].peak_bytes / 1e9, took["peer"].peak_bytes / 1e9
            work, added = s["first"] - s["no data"], s["more"] - s["same"]
            yield Figure(
                f"{name}: time less start-up, against dataframely",
                f"{s['first']:.1f} - {s['no data']:.1f} s; {s['peer']:.1f} s",
                work / s["peer"],
                1,
            )
            detail = f"{ours:.2f} GB; {theirs:.2f} GB"
            yield Figure(f"{name}: peak memory, against dataframely", detail, ours / theirs, 1 / 3)
            detail = f"{work:.1f} s; {s['floor']:.1f} s"
            yield Figure(f"{name}: against DuckDB's unchecked load", detail, work / s["floor"])
            yield Figure(
                f"{name}: 1% more less nothing new, against the first load",
                f"{s['more']:.1f} - {s['same']:.1f} s; {s['first']:.1f} s",
                added / s["first"],
                0.1,
            )
            yield Figure(
                f"{name}: nothing new, against the same at 10,000 records",
                f"{s['same']:.1f} s; {s['few']:.1f} s",
                s["same"] / s["few"],
                1.5,
            )
        schema = self.folder / "orders.schema.json"
        schema.write_text(project.assay("export", "orders", "--to", "jsonschema"))
        file = self.orders_file(self.records, "jsonl")
        loop = json.loads(self.peer("jsonschema", file, schema).output)
        theirs, ours = loop["records"] / loop["seconds"], self.records / work
        detail = f"{ours:,.0f} and {theirs:,.0f} records/s"
        yield Figure(
            "JSON Lines: time per record, against a jsonschema loop", detail, theirs / ours
        )

    def memory_limit(self) -> Iterator[Figure]:
        project = orders_project(self.folder / "orders")
        project.limit_memory()
        few, many = self.records // 2, self.records * 5
        project.build()

        def once() -> dict[str, Timing]:
            project.clear()
            took = {"no data": project.build(), "few": project.load(self.orders_file(few))}
            took["many"] = project.load(self.orders_file(many))
            require_agreement(
                "the large file", {"landed": project.counts()["landed"]}, {"landed": many}
            )
            return took

        took = self.repeat(once)
        start, small, large = (took[name].seconds for name in ("no data", "few", "many"))
        peak = took["many"].peak_bytes / 1e9
        yield Figure(f"{many:,} records: peak memory, against 2 GB", f"{peak:.2f} GB", peak / 2, 1)
        yield Figure(
            f"{many:,} records: time per record less start-up, against {few:,}",
            f"{large:.1f} - {start:.1f} s; {small:.1f} - {start:.1f} s",
            (large - start) / many / ((small - start) / few),
            1.3,
        )

    def small_files(self) -> Iterator[Figure]:
        project, count = orders_project(self.folder / "orders"), self.records // 10
        whole = self.orders_file(count)
        parts = whole.with_suffix("")
        if not parts.exists():
            aside(orders.split, whole, parts, max(count // _SMALL_FILES, 1))

        def once() -> dict[str, Timing]:
            one, expected = project.load(whole), project.counts()
            many = project.load(parts)
            require_agreement("the small files and the one", project.counts(), expected)
            return {"many": many, "one": one}

        measure = f"{_SMALL_FILES:,} small files, against one with their {count:,} records"
        yield compared(measure, self.repeat(once), 3)

    def drift(self) -> Iterator[Figure]:
        on, off = (orders_project(self.folder / name) for name in ("orders", "unwatched"))
        off.turn_off_drift()
        whole = self.orders_file(self.records)
        parts = whole.with_name(f"{whole.stem}_daily")
        if not parts.exists():
            aside(orders.split, whole, parts, self.records // DAYS)
        took = self.repeat(lambda: {"on": on.load(parts), "off": off.load(parts)})
        measure = f"{self.records:,} records in {DAYS} files, with drift and with `drift: off`"
        yield compared(measure, took, 1.1)

    def table(self) -> Iterator[Figure]:
        project = table_project(self.folder / "table", self.records)
        first = project.build().seconds
        stored = sorted((project.root / "warehouse/bronze").rglob("*"))
        [land] = (node for node in project.last_run() if "on-run-start" in node)
        empty = table_project(self.folder / "small-table", 10)
        empty.build()

        def once() -> dict[str, Timing]:
            project.build()
            empty.build()
            hooks = (Timing(one.last_run()[land], 0) for one in (project, empty))
            scan = timed([sys.executable, "-c", _SCAN], project.root)
            return dict(zip(["large", "small"], hooks, strict=True)) | {
                "scan": Timing(float(scan.output), 0)
            }

        s = {step: timing.seconds for step, timing in self.repeat(once).items()}
        if stored != sorted((project.root / "warehouse/bronze").rglob("*")):
            raise click.ClickException("An unchanged table stored something.")
        yield Figure(
            "Landing an unchanged table, less one of ten rows, against a scan",
            f"{s['large']:.1f} - {s['small']:.1f} s; {s['scan']:.1f} s",
            (s["large"] - s["small"]) / s["scan"],
            1.5,
        )
        project.run_sql("update raw.orders set amount = amount + 1 where order_id % 100 = 0")
        detail = f"{first:.1f} s; {project.build().seconds:.1f} s"
        yield Figure("The table's first build, and one with 1% of its rows changed", detail)

    def validate(self) -> Iterator[Figure]:
        contract, file = Path(__file__).with_name("orders.yml"), self.orders_file(100, "csv")
        cold = {"TMPDIR": str(self.folder / "cold")}

        def once() -> dict[str, Timing]:
            shutil.rmtree(cold["TMPDIR"], ignore_errors=True)
            Path(cold["TMPDIR"]).mkdir()
            command = [BIN / "assay", "validate", file, "--contract", contract]
            again = timed([sys.executable, "-c", _AGAIN, file, contract], self.folder)
            return {
                "first": timed(command, self.folder, cold, code=1),
                "later": timed(command, self.folder, cold, code=1),
                "again": Timing(float(again.output), 0),
            }

        detail = "; ".join(f"{timing.seconds:.2f} s" for timing in self.repeat(once).values())
        yield Figure(
            "`validate` on 100 rows: first on a machine, later, and in one process", detail
        )

    def kafka(self) -> Iterator[Figure]:
        """Landing alone, in a process that has started."""
        project = orders_project(self.folder / "orders")
        project.read_from_topic()
        for kind, peer in [("json", "a bare consumer loop"), ("avro", "bare fastavro")]:

            def once(kind: str = kind) -> dict[str, Timing]:
                project.clear()
                done = timed([sys.executable, "-m", "bench.topics", ".", kind], project.root)
                seconds = json.loads(done.output.splitlines()[-1])
                return {name: Timing(seconds[name], 0) for name in ("landing", "bare")}

            yield compared(f"A million {kind} messages, against {peer}", self.repeat(once), 2)

    def _against_peers(self, project: DbtProject, suffix: str) -> dict[str, Timing]:
        file = self.orders_file(self.records, suffix)
        more = self.orders_file(self.records // 100, suffix, first=self.records)
        project.load(self.orders_file(10_000, suffix))
        took = {"few": project.build()}
        project.clear()
        took |= {"no data": project.build(), "first": project.load(file)}
        took |= {
            name: self.peer(tool, file)
            for name, tool in [("peer", "dataframely"), ("floor", "duckdb")]
        }
        require_agreement(
            "Assay and dataframely", project.counts(), json.loads(took["peer"].output)
        )
        took["same"] = project.build()
        project.deliver(more, "orders")
        return took | {"more": project.build()}
