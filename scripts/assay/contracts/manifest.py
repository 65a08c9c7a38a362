"""A project at one moment, as dbt's manifest has it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

from assay.contracts import macros
from assay.contracts.consumers import Consumer
from assay.contracts.contract import Contract
from assay.contracts.source_tables import SourceTable
from assay.contracts.yaml_files import mapping
from assay.core.project import Project


class Node(TypedDict):
    """What Assay reads of a node in dbt's manifest. Only some kinds of node have the later keys."""

    unique_id: str
    name: str
    resource_type: str
    package_name: str
    fqn: list[str]
    original_file_path: str
    description: str
    config: dict[str, Any]
    depends_on: dict[str, list[str]]
    patch_path: str | None
    database: str
    schema: str
    alias: str
    relation_name: str | None
    language: str
    raw_code: str
    compiled_code: str
    columns: dict[str, dict[str, Any]]
    constraints: list[dict[str, Any]]
    access: str
    version: str | float | None
    latest_version: str | float | None
    deprecation_date: str | None
    test_metadata: dict[str, Any]
    attached_node: str | None
    owner: dict[str, Any]


_ONE_CALL = re.compile(r"\{\{-?\s*assay\.\w+\([^{}]*\)\s*-?\}\}")
_LAYERS = ("bronze", "staging", "silver", "quarantine", "gold", "audit")


@dataclass
class State:
    manifest: dict[str, Any]
    project: Project | None = None
    """Where its files are. A manifest alone has none."""

    @cached_property
    def nodes(self) -> dict[str, Node]:
        parts = (self.manifest.get(part, {}) for part in ("nodes", "sources", "exposures"))
        return {id_: node for part in parts for id_, node in part.items()}

    def own(self, kind: str) -> list[Node]:
        """Those of one resource type, without installed packages'."""
        name = self.manifest.get("metadata", {}).get("project_name")
        found = (node for node in self.nodes.values() if node["resource_type"] == kind)
        return sorted((n for n in found if n["package_name"] == name), key=lambda n: n["unique_id"])

    @cached_property
    def tables(self) -> list[SourceTable]:
        return macros.contract_tables(self.manifest)

    @cached_property
    def review(self) -> macros.Review:
        seeds = [node["name"] for node in self.nodes.values() if node["resource_type"] == "seed"]
        return macros.review_contracts(self.tables, seeds)

    @cached_property
    def contracts(self) -> dict[str, Contract]:
        """The valid ones, by feed."""
        return {contract.feed: contract for contract in self.review.contracts}

    def parents(self, node: Node) -> list[Node]:
        ids = dict.fromkeys(node.get("depends_on", {}).get("nodes", []))
        return [self.nodes[id_] for id_ in ids if id_ in self.nodes and id_ != node["unique_id"]]

    def children(self, id_: str, *kinds: str) -> list[Node]:
        ids = dict.fromkeys(self.manifest.get("child_map", {}).get(id_, []))
        found = (self.nodes[child] for child in ids if child in self.nodes and child != id_)
        return [node for node in found if node["resource_type"] in kinds]

    def readers(self, id_: str) -> list[Node]:
        return self.children(id_, "model", "snapshot", "exposure")

    def downstream(self, id_: str) -> Iterator[Consumer]:
        """Exposures and gold models. The audit tables count every feed's rows and read none of
        their columns, so they lead nowhere."""
        seen, waiting = {id_}, [id_]
        while waiting:
            for node in self.readers(waiting.pop()):
                if node["unique_id"] not in seen and layer(node) != "audit":
                    seen.add(node["unique_id"])
                    waiting.append(node["unique_id"])
                    if node["resource_type"] == "exposure" or is_published(node):
                        yield self.as_consumer(node)

    def as_consumer(self, node: Node) -> Consumer:
        return Consumer(node["resource_type"], name_of(node), self.owner(node))

    def owner(self, node: Node) -> str:
        groups = self.manifest.get("groups", {}).values()
        of_group = (g["owner"] for g in groups if g["name"] == node["config"].get("group"))
        return owner_text(node.get("owner") or meta(node).get("owner") or next(of_group, ""))


def downstream_of(id_: str, states: Iterable[State]) -> tuple[Consumer, ...]:
    """In any of the states: a change may remove a consumer's declaration with what it reads."""
    found = {(c.kind, c.name): c for state in states for c in state.downstream(id_)}
    return tuple(sorted(found.values()))


def owner_text(owner: object) -> str:
    if not isinstance(owner, dict):
        return str(owner or "")
    parts = [owner.get(key) for key in ("team", "name", "email")]
    named = [", ".join(p) if isinstance(p, list) else str(p) for p in parts if p]
    return ", ".join(named or [str(value) for value in owner.values() if value])


def meta(owner: Mapping[str, Any]) -> dict[str, Any]:
    return mapping(owner.get("meta")) | mapping(mapping(owner.get("config")).get("meta"))


def layer(node: Node) -> str | None:
    """By its schema, or else its folder."""
    if node["resource_type"] == "source":
        return "bronze"
    if node["resource_type"] != "model":
        return None
    names = [str(node["config"].get("schema")).lower(), *node["fqn"][1:2]]
    return next((name for name in names if name in _LAYERS), None)


def is_published(node: Node) -> bool:
    return layer(node) == "gold" or meta(node).get("assay_mart") is True


def is_mart(node: Node) -> bool:
    """Whether anyone was promised it."""
    return node["resource_type"] == "model" and (is_published(node) or is_enforced(node))


def is_one_call(node: Node) -> bool:
    """Whether it is one of Assay's own models."""
    code = re.sub(r"(?s)--[^\n]*|/\*.*?\*/|\{#.*?#\}", "", node.get("raw_code") or "")
    return bool(_ONE_CALL.fullmatch(code.strip()))


def name_of(node: Node) -> str:
    return node["name"] + ("" if node.get("version") is None else f".v{node['version']}")


def is_enforced(node: Node) -> bool:
    return bool(mapping(node["config"].get("contract")).get("enforced"))


def materialization(node: Node) -> str:
    """Assay's own for a view makes the same as dbt's."""
    kind = node["config"]["materialized"]
    return "view" if kind == "assay_view" else str(kind)
