"""The dbt projects that are timed."""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import yaml

from bench.timing import Timing, timed
from bench.versions import INSTALLED, Version

BIN = Path(sys.executable).parent
_STAGES = {
    "stg": "judge",
    "fates": "decide fates",
    "silver": "other models",
    "quarantine": "other models",
    "audit": "other models",
}


class DbtProject:
    def __init__(self, root: Path, version: Version = INSTALLED) -> None:
        shutil.rmtree(root, ignore_errors=True)
        self.root, self._env = root, version.env

    def run(self, *arguments: object) -> Timing:
        folder = self.root if self.root.exists() else self.root.parent
        return timed([sys.executable, "-m", "assay", *arguments], folder, self._env)

    def assay(self, *arguments: object) -> str:
        return self.run(*arguments).output

    def build(self, *flags: str) -> Timing:
        return timed([BIN / "dbt", "build", *flags], self.root, self._env)

    def deliver(self, source: Path, target: str) -> None:
        """A file, or a folder of them, as links under the landing folder."""
        for file in source.rglob("*.*") if source.is_dir() else [source]:
            name = file.relative_to(source if source.is_dir() else source.parent)
            link = self.root / "landing" / target / name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(file)

    def clear(self) -> None:
        """Back to no data. dbt's parse cache stays, so that each build is warm."""
        for name in ("landing", "warehouse"):
            shutil.rmtree(self.root / name, ignore_errors=True)

    def load(self, source: Path, *flags: str) -> Timing:
        self.clear()
        self.deliver(source, "orders")
        return self.build(*flags)

    def commit(self) -> None:
        git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for words in (["init"], ["add", "--", ".", ":!landing"], ["commit", "-m", "The shop"]):
            timed([*git, *words], self.root)

    def run_sql(self, sql: str) -> None:
        script = "import duckdb, sys; duckdb.connect('warehouse/build.duckdb').execute(sys.argv[1])"
        timed([sys.executable, "-c", script, sql], self.root)

    def counts(self) -> dict[str, int]:
        names = ["landed", "current", "quarantined"]
        sums = ", ".join(f"sum(rows_{name})" for name in names)
        found = self.assay("query", f"select {sums} from audit.ledger", "--build", "--format=csv")
        return dict(zip(names, map(int, found.splitlines()[-1].split(",")), strict=True))

    def published_files(self) -> dict[Path, int]:
        """When each was written."""
        warehouse = self.root / "warehouse"
        files = [warehouse / "gold.duckdb", *(warehouse / "gold").rglob("*.parquet")]
        return {file: file.stat().st_mtime_ns for file in files}

    def limit_memory(self) -> None:
        """To half of 2 GB. The rest is for dbt, landing, and what DuckDB does not count."""
        file = self.root / "profiles.yml"
        profiles = yaml.safe_load(file.read_text())
        profiles["assay"]["outputs"]["warehouse"]["settings"]["memory_limit"] = "1GB"
        file.write_text(yaml.safe_dump(profiles))

    def turn_off_drift(self) -> None:
        self._add_to_contract("drift: off")
        self.build()

    def read_from_topic(self) -> None:
        self._add_to_contract("kafka: {topic: orders}")

    def _add_to_contract(self, line: str) -> None:
        file = self.root / "models" / "bronze" / "orders.yml"
        key = "              key:"
        file.write_text(file.read_text().replace(key, f"              {line}\n{key}"))

    def disable_macro_cache(self) -> None:
        """With a file in the place of its folder, dbt compiles each macro itself."""
        folder = self.root / "target" / "compiled_macros"
        shutil.rmtree(folder)
        folder.touch()

    def last_run(self) -> dict[str, float]:
        """The seconds that each node of the last build took."""
        results = json.loads((self.root / "target" / "run_results.json").read_text())["results"]
        return {result["unique_id"]: result["execution_time"] for result in results}

    def stages(self) -> dict[str, float]:
        seconds: dict[str, float] = {}
        for node, taken in self.last_run().items():
            kind, _, name = node.split(".")[:3]
            stage = {
                "operation": "land" if "on-run-start" in name else "publish and measure",
                "model": _STAGES.get(name.split("_")[0], "gold models"),
                "test": "tests",
            }.get(kind, "other models")
            seconds[stage] = seconds.get(stage, 0) + taken
        return seconds


def shop_project(root: Path, version: Version = INSTALLED) -> DbtProject:
    project = DbtProject(root, version)
    project.assay("init", root)
    project.build()
    return project


def orders_project(root: Path, version: Version = INSTALLED) -> DbtProject:
    project = DbtProject(root, version)
    project.assay("init", root, "--empty")
    shutil.copy(Path(__file__).with_name("orders.yml"), root / "models" / "bronze")
    project.assay("scaffold")
    project.build()
    return project


def feeds_project(root: Path, feeds: Mapping[str, Mapping[str, object]]) -> DbtProject:
    """Each feed is its source table, less its name."""
    project = DbtProject(root)
    project.assay("init", root, "--empty")
    tables = [{"name": name, **table} for name, table in feeds.items()]
    sources = {"version": 2, "sources": [{"name": "bench", "schema": "bronze", "tables": tables}]}
    (root / "models/bronze/feeds.yml").write_text(json.dumps(sources))
    project.assay("scaffold")
    project.build()
    return project


def table_project(root: Path, count_rows: int) -> DbtProject:
    """With a table of orders as dlt loads them, and a contract that keeps its history."""
    project = DbtProject(root)
    project.assay("init", root, "--empty")
    project.build()
    project.run_sql(f"""
        create schema raw;
        create table raw.orders as
        select n as order_id, n * 7919 % 100000 as customer_id,
            ['paid', 'open'][1 + n % 2] as status,
            cast(n * 31 % 50000 / 100 as numeric(12, 2)) as amount,
            'user' || n || '@example.com' as email,
            timestamptz '2025-01-01 00:00:00+00' + to_seconds(n) as updated_at,
            '1735689600.123456' as _dlt_load_id, left(md5(cast(n as varchar)), 14) as _dlt_id
        from range({count_rows}) as numbers(n)
    """)
    project.assay("infer", "--table", "raw.orders")
    return project


def bare_project(root: Path, like: DbtProject) -> DbtProject:
    """A `select 1` table for each model and seed of another project, and as many tests."""
    kinds = Counter(node.split(".")[0] for node in like.last_run())
    count_models, count_tests = kinds["model"] + kinds["seed"], kinds["test"] + kinds["unit_test"]
    output = {"type": "duckdb", "path": "bare.duckdb", "threads": 4}
    files = {
        "dbt_project.yml": yaml.safe_dump(
            {
                "name": "bare",
                "profile": "bare",
                "flags": {"send_anonymous_usage_stats": False},
                "models": {"+materialized": "table"},
            }
        ),
        "profiles.yml": yaml.safe_dump({"bare": {"target": "dev", "outputs": {"dev": output}}}),
    }
    files |= {f"models/m{n}.sql": "select 1 as id" for n in range(count_models)}
    files |= {
        f"tests/t{n}.sql": f"select * from {{{{ ref('m{n % count_models}') }}}} where id is null"
        for n in range(count_tests)
    }
    project = DbtProject(root)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    project.build()
    return project
