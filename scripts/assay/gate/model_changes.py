"""What changed in a model's contract, from one version or state to another."""

import re
from collections.abc import Iterator
from dataclasses import replace

from assay.contracts.macros import parse_type
from assay.contracts.manifest import Node, is_enforced, materialization, meta
from assay.contracts.partitions import as_names
from assay.core.documents import as_written
from assay.gate.findings import Change, Example
from assay.gate.labels import label_changes, renames, went
from assay.schemas.comparison.columns import column_rules
from assay.schemas.comparison.gaps import gaps
from assay.schemas.comparison.shapes import Shape
from assay.schemas.marts.columns import ModelColumn
from assay.schemas.marts.mart import Mart
from assay.schemas.marts.promises import Promise

_ACCESS = ["private", "protected", "public"]
_OF_NULL = re.compile("(?i)IS_NOT_NULL|IS_NULL|COALESCE|DISTINCT_FROM|ifnull")
_HOOKS = {
    "assay.enforce_contract": "model-contract-disabled",
    "assay.name_latest_version": "model-relation-changed",
}


def contract_changes(old: Mart, new: Mart) -> Iterator[Change]:
    """In columns, promises, grain and partitions: what a new version may change."""
    yield from _membership(old, new)
    shared = old.columns.keys() & new.columns.keys()
    for name in (name for name in old.columns if name in shared):
        yield from _type_changes(old.columns[name], new.columns[name])
        yield from label_changes(
            new.columns[name].name, old.columns[name].labels, new.columns[name].labels
        )
    yield from _promise_changes(old, new)
    if old.grain != new.grain:
        rule = "model-grain-changed" if old.grain else "label-added"
        yield Change(rule, went("grain", old.grain, new.grain), at=("grain",))
    elif old.primary_key and new.primary_key and old.primary_key != new.primary_key:
        message = went("primary_key", old.primary_key, new.primary_key)
        yield Change("model-grain-changed", message, at=("constraints",))
    was, now = (as_names(meta(mart.node).get("partition_by")) for mart in (old, new))
    if list(map(str.lower, was)) != list(map(str.lower, now)):
        message = went("partition_by", was or None, now or None)
        yield Change("model-partitions-changed", message, at=("partition_by",))


def setting_changes(old: Mart, new: Mart) -> Iterator[Change]:
    before, after = old.node, new.node
    if is_enforced(before) and not is_enforced(after):
        yield Change("model-contract-disabled", "`enforced` is off.", at=("contract",))
    for macro, rule in _HOOKS.items():
        if _has_hook(before, macro) and not _has_hook(after, macro) and is_enforced(after):
            yield Change(rule, f"The post-hook `{macro}()` is gone.", at=("post_hook",))
    was, now = _relation(before), _relation(after)
    keeps_its_name = before.get("version") is None and before["alias"] == before["name"]
    if keeps_its_name and after.get("version") is not None and after["alias"] != after["name"]:
        was = was if after["config"].get("alias") else f"{was}_v{after['version']}"
    if was.lower() != now.lower():
        yield Change("model-relation-changed", f"`{was}` is now `{now}`.", at=("alias",))
    was, now = before["access"], after["access"]
    if was != now:
        is_less = _ACCESS.index(now) < _ACCESS.index(was)
        rule = "model-access-narrowed" if is_less else "model-access-widened"
        yield Change(rule, went("access", was, now), at=("access",))
    was, now = map(materialization, (before, after))
    if was != now:
        rule = "model-not-built" if now == "ephemeral" else "model-materialization-changed"
        yield Change(rule, went("materialized", was, now), at=("materialized",))
    was, now = old.state.owner(before), new.state.owner(after)
    if was != now:
        yield Change("owner-changed", went("owner", was or None, now or None), at=("owner",))


def _has_hook(node: Node, macro: str) -> bool:
    return any(macro in hook["sql"] for hook in node["config"].get("post-hook", []))


def _relation(node: Node) -> str:
    config = node["config"]
    steps = [config.get("database"), config.get("schema") or "default", node["alias"]]
    return ".".join(filter(None, steps))


def _membership(old: Mart, new: Mart) -> Iterator[Change]:
    def only(one: Mart, other: Mart) -> dict[str, ModelColumn]:
        """Without the fields of a struct that came or went whole."""
        own = {name: column for name, column in one.columns.items() if name not in other.columns}
        return {n: c for n, c in own.items() if n.rpartition(".")[0].rstrip("[]") not in own}

    gone, came = only(old, new), only(new, old)
    renamed = renames(*([(n, c.type) for n, c in side.items()] for side in (gone, came)))
    for name, column in gone.items():
        if name in renamed:
            now = came.pop(renamed[name]).name
            message = f"It is gone, and `{now}` has taken its place."
            yield Change("model-column-renamed", message, column.name, written=now)
        else:
            yield Change("model-column-removed", "It is gone.", column.name)
    yield from (Change("model-column-added", "It is new.", c.name) for c in came.values())


def _type_changes(old: ModelColumn, new: ModelColumn) -> Iterator[Change]:
    if not old.type or (old.type, old.lengths) == (new.type, new.lengths):
        return
    if len(old.lengths) == len(new.lengths):
        is_shorter = all(now <= was for was, now in zip(old.lengths, new.lengths, strict=True))
    else:
        is_shorter = not old.lengths
    rule = "model-text-shortened" if old.type == new.type and is_shorter else "model-type-changed"
    message = went("data_type", old.spelled, new.spelled or None)
    if old.spelled == new.spelled:
        if old.type.startswith("struct") and len(old.lengths) < len(new.lengths):
            return
        message = went("varchar lengths", list(old.lengths), list(new.lengths))
    yield Change(rule, message, new.name, ("data_type",))


def _promise_changes(old: Mart, new: Mart) -> Iterator[Change]:
    """Only a new constraint stands in for a test, and no test for a constraint."""
    gone = old.columns.keys() - new.columns.keys()
    added = [promise for promise in new.promises if promise not in old.promises]
    for promise in dict.fromkeys(old.promises):
        kept = [
            other
            for other in new.promises
            if other.is_test == promise.is_test or (promise.is_test and other in added)
        ]
        if not promise.columns & gone:
            for change in _lost(promise, kept, added, new):
                yield _placed(change, promise, new)
    for promise in added:
        alike = [other for other in old.promises if other.is_test == promise.is_test]
        is_known = any(other.implies(promise) for other in alike)
        is_replacement = any(
            (other.kind, other.columns) == (promise.kind, promise.columns)
            and other not in new.promises
            for other in alike
        )
        if not (is_known or is_replacement or promise.columns - old.columns.keys()):
            message = f"{_capital(promise.text)} is new."
            yield _placed(Change("model-promise-added", message), promise, new)


def _lost(
    promise: Promise, kept: list[Promise], added: list[Promise], new: Mart
) -> Iterator[Change]:
    if any(other.implies(promise) for other in kept):
        return
    rule = "model-test-removed" if promise.is_test else "model-constraint-removed"
    related = [other for other in kept if other in added and other.columns & promise.columns]
    related += [o for o in kept if o in added and o.kind == promise.kind and not promise.columns]
    texts = " and ".join(dict.fromkeys(other.text for other in related))
    instead = f" It now has {texts}." if related and texts != promise.text else ""
    gone = (
        f"{_capital(promise.text)} {'is weaker' if texts == promise.text else 'is gone'}.{instead}"
    )
    if not promise.rule:
        is_plain = promise.kind in {"unique", "reference"}
        is_rewritten = any(
            other.kind in {promise.kind, "rule"} and other.tolerance.is_within(promise.tolerance)
            for other in related
            if other.detail != ("not_null", None)
        )
        if is_rewritten and not is_plain:
            rule, gone = "model-change-undecidable", f"{_capital(promise.text)} changed.{instead}"
        yield Change(rule, gone)
        return

    column = new.columns.get(min(promise.columns))
    type_ = parse_type(column.spelled) if column else None
    holding = [
        o for o in kept if o.columns == promise.columns and o.tolerance.is_within(promise.tolerance)
    ]
    rules = [other.rule for other in holding if other.rule]
    allowed = Shape([*(column_rules(type_, {}) if type_ else []), *rules])
    if found := gaps(allowed, Shape([promise.rule])):
        checks = [
            str(other.detail) for other in holding if other.kind == "check" and other in added
        ]
        # A check passes on null, unless it asks about it.
        if any(promise.rule.name != "not_null" or _OF_NULL.search(check) for check in checks):
            yield Change("model-change-undecidable", f"{_capital(promise.text)} changed.{instead}")
            return
        is_shown = column and found[0].examples and (type_ or promise.rule.name == "not_null")
        record = {column.name: found[0].examples[0]} if column and is_shown else None
        is_whole = all(other.rule or other.kind == "unique" for other in holding)
        is_held = any(o.columns == promise.columns and o.implies(promise) for o in new.promises)
        example = Example(record, was_valid=False) if record and is_whole and not is_held else None
        yield Change(rule, gone, example=example)
    elif related and promise.rule.name != "enum":
        yield Change("model-promise-added", f"{_capital(promise.text)} became {texts}.")
    lists = [own.value for own in rules if own.name == "enum"]
    if promise.rule.name == "enum" and lists:
        lost = [value for value in promise.rule.value if any(value not in own for own in lists)]
        if lost:
            yield Change("model-enum-narrowed", f"It can no longer be `{as_written(lost)[1:-1]}`.")


def _placed(change: Change, promise: Promise, new: Mart) -> Change:
    column = new.columns.get(min(promise.columns)) if len(promise.columns) == 1 else None
    at = ("data_tests" if promise.is_test else "constraints",)
    message = change.message
    if promise.kind in {"unique", "reference"} and not column:
        message = message.replace(" is ", f" on `{as_written(sorted(promise.columns))}` is ", 1)
    return replace(change, message=message, column=column.name if column else None, at=at)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
