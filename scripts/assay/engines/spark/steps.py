"""Gives Spark a long query one CTE at a time.

Spark would work out a CTE again wherever it is read, so the plan of a query in many steps grows
beyond use. Its SQL also has no union by name, which its frames do.
"""

import itertools
from collections import Counter
from collections.abc import Mapping
from types import TracebackType

from pyspark.sql import DataFrame, SparkSession
from sqlglot import exp

from assay.engines.spark.dialect.translation import write

_NUMBERS = itertools.count(1)
_MOST_VALUES_TO_SEND = 4_000_000
_COSTLY = (exp.Join, exp.Group, exp.Window, exp.Union, exp.Distinct)


class Steps:
    """The temporary views that its SQL reads last until the context ends."""

    def __init__(self, spark: SparkSession, has_little: bool) -> None:
        self._spark, self._has_little = spark, has_little
        self._views: list[str] = []

    def __enter__(self) -> "Steps":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        for view in self._views:
            self._spark.catalog.dropTempView(view)

    def resolve(self, query: exp.Expr) -> exp.Expr:
        return self._resolved(query, {})

    def _resolved(self, query: exp.Expr, views: Mapping[str, str]) -> exp.Expr:
        """`views` stand for the CTEs around the query."""
        views = self._without_ctes(query, views)

        def is_apart(node: exp.Expr) -> bool:
            return node is not query and bool(node.args.get("with_") or node.args.get("by_name"))

        for node in list(query.walk(prune=is_apart)):
            if is_apart(node) and isinstance(node, exp.Query):
                node.replace(self._resolved(node, views))
            elif isinstance(node, exp.Table) and not node.db and node.name.lower() in views:
                node.set("alias", node.args.get("alias") or exp.TableAlias(this=node.this))
                node.set("this", exp.to_identifier(views[node.name.lower()]))
        if not (isinstance(query, exp.Union) and query.args.get("by_name")):
            return query
        both = self._frame(query.left).unionByName(self._frame(query.right), True)
        select = exp.select("*").from_(
            self._view(both.distinct() if query.args["distinct"] else both)
        )
        for clause in ("order", "limit", "offset"):
            select.set(clause, query.args.get(clause))
        return select

    def _without_ctes(self, query: exp.Expr, around: Mapping[str, str]) -> dict[str, str]:
        ctes = query.args["with_"].expressions if query.args.get("with_") else []
        if ctes and query.args["with_"].recursive and any(_reads(c)[c.alias.lower()] for c in ctes):
            own = {cte.alias.lower() for cte in ctes}
            return {name: view for name, view in around.items() if name not in own}
        views, reads = dict(around), _reads(query) if ctes else Counter[str]()
        for cte in ctes:
            name, is_kept = cte.alias.lower(), cte.args.get("materialized")
            is_kept = reads[name] > 1 and cte.find(*_COSTLY) if is_kept is None else is_kept
            frame = self._frame(self._resolved(cte.this, views))
            if columns := cte.alias_column_names:
                frame = frame.toDF(*columns, *frame.columns[len(columns) :])
            views[name] = self._view(self._kept(frame) if is_kept and reads[name] else frame)
        query.set("with_", None)
        return views

    def _kept(self, frame: DataFrame) -> DataFrame:
        """Unless it is told that one side of a join is small, Spark shuffles both to find out."""
        kept, most = frame.localCheckpoint(), _MOST_VALUES_TO_SEND // len(frame.columns)
        if self._has_little:
            return kept
        count = kept.limit(most).count()
        return kept.limit(0) if not count else kept.hint("broadcast") if count < most else kept

    def _frame(self, query: exp.Expr) -> DataFrame:
        return self._spark.sql(write(query))

    def _view(self, frame: DataFrame) -> str:
        self._views.append(f"assay_step_{next(_NUMBERS)}")
        frame.createTempView(self._views[-1])
        return self._views[-1]


def _reads(query: exp.Expr) -> Counter[str]:
    return Counter(table.name.lower() for table in query.find_all(exp.Table) if not table.db)
