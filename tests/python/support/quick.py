"""A project that is built by the scratch runner, with the real landing code and the real hooks."""

import atexit
import os
import re
import tempfile
import uuid
from functools import cache

import duckdb
import yaml

from assay.contracts import macros
from assay.contracts.loader import read_contracts
from assay.contracts.seeds import project_seeds
from assay.core.errors import AssayError
from assay.dbt_glue.build import Build
from assay.dbt_glue.requests import Start
from assay.engines.engine import DuckEngine
from assay.engines.scratch.runner import ScratchRunner
from assay.publishing.run import Node, Run
from support.sandbox import REPOSITORY, Sandbox, table

FAST_PATH_MIN_ROWS = "assay_fast_path_min_rows"


def quick_sandbox(root):
    if os.environ.get("ASSAY_TEST_SPARK"):
        from support.on_spark import SparkSandbox

        return SparkSandbox(root)
    return QuickSandbox(root)


@cache
def _functions():
    """A database with the named functions. Attaching it is quicker than creating them."""
    folder = tempfile.TemporaryDirectory(prefix="assay-functions-")
    atexit.register(folder.cleanup)
    file = f"{folder.name}/functions.duckdb"
    with duckdb.connect(file) as connection:
        connection.execute(macros.create_functions_sql().replace(" temp macro ", " macro "))
    return file


def _own_functions():
    """DuckDB can spin for ever on attaching a path that another database of the process has had."""
    link = f"{_functions()}.{uuid.uuid4().hex}"
    os.link(_functions(), link)
    return link


class QuickSandbox(Sandbox):
    def __init__(self, root):
        super().__init__(root)
        self.write("dbt_project.yml", "name: assay\non-run-start: ['{{ assay.land() }}']\n")
        self.said = []
        self.variables = {FAST_PATH_MIN_ROWS: 0} if os.environ.get("ASSAY_TEST_FAST_PATH") else {}
        self.forget()

    def forget(self):
        """As deleting build.duckdb does."""
        self.connection = duckdb.connect(config={"threads": 2})
        self.connection.execute("set TimeZone = 'UTC'")
        self.engine = DuckEngine(self.connection)
        self._runner = None

    @property
    def runner(self):
        self._runner = self._runner or self.new_runner()
        return self._runner

    def new_runner(self):
        self.connection.execute(f"""
            attach if not exists '{_own_functions()}' as functions (type duckdb, read_only);
            set search_path = 'memory.main,functions.main'
        """)
        return ScratchRunner(self.engine, self.variables, has_functions=True)

    @property
    def judged(self):
        """What the last build did to each feed's staging: create, insert or select."""
        return self._effects("stg_")

    @property
    def decided(self):
        """The same for its fates."""
        return self._effects("fates_")

    def _effects(self, prefix):
        return {
            model.removeprefix(prefix): _effect(statement)
            for model, statement in self.runner.statements.items()
            if model.startswith(prefix)
        }

    def build(self):
        contracts = self._land()
        models = [model.name for model in macros.scaffolding(contracts)]
        statuses = dict.fromkeys(models, "success")
        try:
            self.built = self.runner.build(contracts, models, project_seeds(self.project))
        except (duckdb.InvalidInputException, AssayError):
            if not self.runner.held:
                raise
            statuses = dict.fromkeys(models, "skipped") | {f"stg_{self.runner.held[0]}": "error"}
        nodes = [Node(id=name, name=name, kind="model", parents=[], mart=None) for name in models]
        tables = [contract for contract in contracts if contract.source_kind == "table"]
        held = self.runner.held
        run = Run(is_sampled=False, statuses=statuses, nodes=nodes, tables=tables, held=held)
        self._build.end(self.engine, run)
        unbalanced = (REPOSITORY / "tests/assay/ledger_adds_up.sql").read_text()
        if not held:
            assert self.rows(unbalanced.replace("{{ ref('audit_ledger') }}", "audit.ledger")) == []
        return self

    def table(self, feed, columns, loaded_at=None, **keys):
        """A contract on the table raw.<feed>."""
        written = table(feed, columns, **keys)
        written["config"]["loaded_at_field"] = loaded_at
        source = {"name": "app", "schema": "raw", "tables": [written]}
        self.write(f"models/{feed}.yml", yaml.safe_dump({"sources": [source]}, sort_keys=False))
        return self

    def load(self, feed, select):
        """As a loader replaces raw.<feed>."""
        self.engine.rows("create schema if not exists raw")
        for statement in self.runner.create_statements("table", f"raw.{feed}", select):
            self.engine.rows(statement)
        return self

    def judge(self):
        """Land and stage only, which is quicker for many feeds: whether each has no bad record."""
        contracts, verdicts = self._land(), {}
        self.connection.execute(macros.create_functions_sql())
        for contract in contracts:
            judged = macros.staging_sql(contract, f'bronze."{contract.feed}"')
            [(is_valid,)] = self.rows(f"select bool_and(_violations is null) from ({judged})")
            verdicts[contract.feed] = is_valid
        return verdicts

    def _land(self):
        contracts = read_contracts(self.project)
        feeds = [contract.feed for contract in contracts]
        landed = [contract for contract in contracts if contract.source_kind == "table_snapshots"]
        extracts = {contract.feed: self.runner.extract(contract) for contract in landed}
        start = Start(
            release=macros.release(), contracts=contracts, selected_feeds=feeds, extracts=extracts
        )
        self.said, self._build = [], None
        self._build = Build(self.engine, self.project, start.model_dump_json(), self.said.append)
        return contracts

    def save_fates(self, feed):
        """To build.duckdb, for the commands that read it."""
        self.connection.execute(f"""
            attach '{self.project.build_database}' as saved;
            create schema if not exists saved.staging;
            create or replace table saved.staging._fates_{feed} as from staging._fates_{feed};
            detach saved
        """)
        return self

    def assay_on_fates(self, feed, *arguments):
        return self.save_fates(feed).assay(*arguments)

    def rows(self, sql):
        return self.connection.execute(sql).fetchall()

    def silver(self, feed, columns="* exclude (_delivery, _line)"):
        return self.rows(f"select {columns} from silver.{feed} order by all")

    def faults(self, feed, severity="error"):
        """Each violation as (delivery, line, rule, field)."""
        return self.rows(
            "select delivery, line, rule, field from audit.violations "
            f"where feed = '{feed}' and severity = '{severity}' "
            "order by sequence, line, rule, field"
        )

    def messages(self, feed):
        sql = f"select message from audit.violations where feed = '{feed}' order by sequence, line"
        return [message for (message,) in self.rows(sql)]

    def statuses(self, feed):
        return self.rows(
            f"select delivery, status from audit.deliveries where feed = '{feed}' order by sequence"
        )

    def reason(self, delivery):
        sql = "select arg_max_null(reason, sequence) from audit.deliveries where delivery = ?"
        return self.connection.execute(sql, [delivery]).fetchall()[0][0]

    def ledger(self, feed):
        """The feed's counts that are not zero."""
        names = [
            "landed",
            "current",
            "superseded",
            "duplicate",
            "deleted",
            "quarantined",
            "withdrawn",
        ]
        columns = ", ".join(f"rows_{name}" for name in names)
        (counts,) = self.rows(f"select {columns} from audit.ledger where feed = '{feed}'")
        return {name: count for name, count in zip(names, counts, strict=True) if count}

    def decide(self, action, feed, delivery, *flags):
        result = self.assay(action, feed, delivery, "--reason", "a test", *flags)
        assert result.code == 0, result.output
        return self


def _effect(statement):
    """The fast path's own table is created if it does not exist, also when staging is extended."""
    found = set(re.findall(r"(?m)^(create|insert) (?:table|into) (?!if not exists)", statement))
    return min(found, default="select")
