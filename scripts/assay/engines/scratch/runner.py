"""Builds Assay's one-call models without dbt's start-up.

The models, their macros and their materializations are the real ones. Only dbt's own part is played
here: `ref`, `source`, `config`, the order of the models, and loading seeds.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.contracts.jinja import Macros
from assay.contracts.seeds import Seed
from assay.core.sql import identifier
from assay.engines.engine import Engine
from assay.engines.scratch.seeds import seed_query
from assay.landing.tables import Extract


@dataclass(frozen=True)
class Relation:
    database: str
    schema: str
    identifier: str
    quote: Callable[[str], str]
    type: str = "table"

    def incorporate(self, type: str) -> "Relation":
        return replace(self, type=type)

    def __str__(self) -> str:
        return f"{self.schema}.{self.quote(self.identifier)}"


class _Config(dict[str, Any]):
    def __call__(self, **settings: object) -> str:
        self.update(settings)
        return ""


class ScratchRunner:
    """Each `build` is one run of dbt, on a database that has the schema `bronze`."""

    adapter_name = "default"
    quote = staticmethod(identifier)

    def __init__(
        self, engine: Engine, variables: Mapping[str, object] = {}, has_functions: bool = False
    ) -> None:
        self.engine = engine
        self.statements: dict[str, str] = {}
        """What each model last ran."""
        self._variables = variables
        self._existing: dict[str, Relation] = {}
        self.tables: dict[str, str] = {}
        """Where each feed that is a table is, if not where its contract says."""
        self.forms: dict[str, str] = {}
        """For each feed whose records are all "rows" or all "documents", which."""
        self.held: list[str] = []
        """The tables that the last build held."""
        self._provided: dict[str, Relation] = {}
        self._database = self.database_name()
        if not has_functions:
            engine.rows(macros.create_functions_sql(engine.name))

    def provide(self, model: str, select: str) -> None:
        """Has `ref` give these rows for a model, which is then never built."""
        self._provided[model] = self._create("table", self._relation("provided", model), select)

    def build(
        self, contracts: Sequence[Contract], models: Sequence[str], seeds: Mapping[str, Seed] = {}
    ) -> dict[str, Relation]:
        """Builds the models and all that they `ref`. Returns their relations, by name."""
        calls = {model.name: model.call for model in macros.scaffolding(contracts)}
        loaded = {contract.feed: self._as_loaded(contract) for contract in contracts}
        self.held = []
        cache = {"contracts": loaded, "has_functions": True, "unsupported": None, "held": self.held}
        sources = {contract.feed: self._source(contract) for contract in contracts}
        built = dict(self._provided)

        def ref(name: str) -> Relation:
            if name not in built and name in calls:
                built[name] = self._run_model(name, calls[name], context)
            elif name not in built:
                built[name] = self.load_seed(self._relation("seeds", name), seeds[name])
            return built[name]

        context = {
            "ref": ref,
            "source": lambda _, feed: sources[feed],
            "var": self._variables.get,
            "graph": {"assay_cache": {"scratch": cache}},
            "invocation_id": "scratch",
            "invocation_args_dict": {},
            "flags": SimpleNamespace(WHICH="build", EMPTY=False),
            "execute": True,
            "model": {"package_name": "assay"},
            "run_query": self.engine.rows,
            "load_relation": lambda relation: relation,
            "load_cached_relation": lambda relation: self._existing.get(str(relation)),
            "should_full_refresh": lambda: False,
            "run_hooks": lambda *_, **__: "",
        }
        for model in models:
            ref(model)
        return built

    def extract(self, contract: Contract) -> Extract:
        """As the hook `land` works it out for a table."""
        return Extract(**self._on_source("table_extract", contract))

    def fields_sql(self, contract: Contract) -> str:
        """The CTEs that read a feed's source, and end in `fields`."""
        return str(self._on_source("fields_of_source", contract))

    def build_one(self, contract: Contract, model: str) -> Relation:
        """Of a model that reads no other feed and no seed."""
        return self.build([contract], [model])[model]

    def _on_source(self, macro: str, contract: Contract) -> Any:
        context = {"run_query": self.engine.rows, "load_relation": lambda relation: relation}
        macros_ = self._macros(context | {"flags": SimpleNamespace(EMPTY=False)})
        return macros_.call(macro, self._as_loaded(contract), self._source(contract))

    def _as_loaded(self, contract: Contract) -> Any:
        return contract.model_dump() | {"form": self.forms.get(contract.feed)}

    def _source(self, contract: Contract) -> str:
        if not contract.origin:
            return f"bronze.{identifier(contract.feed)}"
        usual = (
            f"{identifier(contract.origin.schema_name)}.{identifier(contract.origin.identifier)}"
        )
        return self.tables.get(contract.feed, usual)

    def _run_model(self, name: str, call: str, run_context: Mapping[str, object]) -> Relation:
        config = _Config()
        context = {**run_context, "config": config}
        sql = self._macros(context).render(f"{{{{ {call} }}}}")
        this, kind = self._relation(config["schema"], config["alias"]), config["materialized"]
        if kind in {"table", "assay_view"}:
            return self._create(kind.removeprefix("assay_"), this, sql)

        def statement(step: str, caller: Callable[[], str]) -> str:
            text = caller()
            self.engine.rows(text)
            if step == "main":
                self.statements[name] = text
            return ""

        self.statements.pop(name, None)
        context |= {"this": this, "sql": sql, "statement": statement}
        context |= {"noop_statement": lambda *_, **__: ""}
        made = self._macros(context).call(f"materialization_{kind}_{self.adapter_name}")
        self._existing[str(this)] = made["relations"][0]
        return self._existing[str(this)]

    def _macros(self, context: Mapping[str, object]) -> Macros:
        return Macros(dialect=self.engine.name, context=context, adapter=self.adapter_methods())

    def _relation(self, schema: str, name: str) -> Relation:
        self.engine.rows(f"create schema if not exists {schema}")
        return Relation(self._database, schema, name, self.quote)

    def _create(self, kind: str, relation: Relation, select: str) -> Relation:
        for statement in self.create_statements(kind, relation, select):
            self.engine.rows(statement)
        return relation.incorporate(kind)

    # What dbt's adapter does. These are DuckDB's; a runner for another engine overrides them.

    def database_name(self) -> str:
        return str(self.engine.rows("select current_database()")[0][0])

    def adapter_methods(self) -> Mapping[str, object]:
        return {"commit": lambda: None}

    def create_statements(self, kind: str, relation: Relation, select: str) -> list[str]:
        return [f"create or replace {kind} {relation} as {select}"]

    def load_seed(self, relation: Relation, seed: Seed) -> Relation:
        return self._create("table", relation, seed_query(seed))
