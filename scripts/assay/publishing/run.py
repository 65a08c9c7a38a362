"""How a dbt run went, as the macro `publish` reports it, and whether that allows publishing."""

from assay.contracts.feed import Frozen
from assay.wording import counted, some_of

_PASSED = {"success", "pass", "warn"}
_FAILED = {"error", "fail", "runtime error", "partial success"}


class Mart(Frozen):
    schema_name: str
    table: str
    plain_name: str | None
    """For the latest version of a versioned model, its name without the version."""
    description: str
    comments: dict[str, str]


class Node(Frozen):
    id: str
    name: str
    kind: str
    parents: list[str]
    mart: Mart | None


class Run(Frozen):
    is_sampled: bool
    statuses: dict[str, str]
    nodes: list[Node]

    @property
    def marts(self) -> list[Mart]:
        return sorted((node.mart for node in self.nodes if node.mart), key=lambda mart: mart.table)

    def built_in_full(self, model: str) -> bool:
        """Whether this run built the model and everything that it is made from."""
        nodes = [node for node in self.nodes if node.kind == "model" and node.name == model]
        return bool(nodes) and not self.is_sampled and not self._not_passed(self._ancestry(nodes))

    def reason_to_withhold(self) -> str | None:
        """Gold is published only if this one run built and tested all that it rests on. A table
        that an earlier run built may have failed its tests then."""
        names = {node.id: node.mart.table if node.mart else node.name for node in self.nodes}
        failed = [
            names.get(id_, id_.split(".", 2)[-1])
            for id_, status in self.statuses.items()
            if status in _FAILED
        ]
        if failed:
            return f"{some_of(failed)} failed"
        if not self.statuses:
            return "the run stopped before any model was built"
        if self.is_sampled:
            return "this run used --empty or --sample"
        if not self.marts:
            return "the project has no models in the gold schema"
        guards = {"audit_ledger", "audit_deliveries"}
        needed = self._ancestry([node for node in self.nodes if node.mart or node.name in guards])
        ids = {node.id for node in needed} | {parent for node in needed for parent in node.parents}
        tests = [node for node in self.nodes if node.kind == "test" and ids & set(node.parents)]
        if missing := self._not_passed(needed + tests):
            count_tests = sum(node.kind == "test" for node in missing)
            models = counted(len(missing) - count_tests, "model")
            return (
                f"this was a partial build, without {models} and {counted(count_tests, 'test')} "
                "that gold rests on; run `dbt build` with no selection"
            )
        return None

    def _ancestry(self, nodes: list[Node]) -> list[Node]:
        by_id = {node.id: node for node in self.nodes}
        found: dict[str, Node] = {}
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            if node.id not in found:
                found[node.id] = node
                waiting += [by_id[parent] for parent in node.parents if parent in by_id]
        return list(found.values())

    def _not_passed(self, nodes: list[Node]) -> list[Node]:
        return [
            node
            for node in nodes
            if node.kind != "ephemeral" and self.statuses.get(node.id) not in _PASSED
        ]
