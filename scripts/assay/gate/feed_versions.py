"""One version of a feed's contract, in the form that it is compared in."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from assay.compare.columns import column_rules
from assay.compare.conditions import Condition, conditions
from assay.compare.shapes import Rule, Shape
from assay.compare.sql_trees import canonical
from assay.gate.state import Contract
from assay.gate.sunsets import as_day

Column = dict[str, Any]


@dataclass
class FeedVersion:
    contract: Contract
    written: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.written["version"])

    @property
    def number(self) -> tuple[int, ...]:
        return tuple(map(int, self.name.split(".")))

    @property
    def is_current(self) -> bool:
        return not self.written["sunset"]

    @property
    def sunset(self) -> date | None:
        return as_day(self.written["sunset"])

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By name in lower case."""
        return {column["name"].lower(): column for column in self.written["columns"]}

    def field(self, column: Column) -> str | None:
        """The producer's name for it. None if it is worked out."""
        return column["slot"] and str(self.contract["fields"][column["slot"]]["name"])

    @cached_property
    def checks(self) -> dict[str, list[Condition]]:
        """Those that reject, in their parts."""
        types = {name: column["type"] for name, column in self.columns.items()}
        written = self.written["checks"].items()
        return {n: conditions(sql, types) for n, sql in written if n not in self.contract["warn"]}

    @property
    def reported_checks(self) -> set[str]:
        written = self.written["checks"].items()
        return {canonical(sql) for name, sql in written if name in self.contract["warn"]}

    def shape(self, name: str) -> Shape:
        """What a column accepts, with the parts of checks that are about it alone."""
        column = self.columns[name]
        keys = {key: v for key, v in column["rules"].items() if key not in column["warn"]}
        rules = column_rules(column["type"], keys)
        if is_required(column):
            rules.append(Rule("not_null", None, ("required",)))
        for check, parts in self.checks.items():
            lifted = (part.rule for part in parts if part.columns == {name})
            rules += [Rule(rule.name, rule.value, ("checks", check)) for rule in lifted if rule]
        return Shape(rules)

    def alone(self) -> Contract:
        """A contract of this version only, for plain records."""
        fields = {slot: self.contract["fields"][slot] for slot in self.written["slots"]}
        only = {"versions": [self.written], "columns": self.written["columns"], "previous": []}
        return self.contract | only | {"fields": fields, "delivery": "changes"}


def versions_of(contract: Contract) -> dict[int, FeedVersion]:
    """By major number, newest first."""
    return {version["major"]: FeedVersion(contract, version) for version in contract["versions"]}


def is_required(column: Column) -> bool:
    return bool(column["required"] and "required" not in column["warn"])
