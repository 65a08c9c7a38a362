"""What is wrong with a project as it stands."""

import re
from collections.abc import Iterator
from dataclasses import replace

from assay.contracts.errors import LocatedError
from assay.contracts.manifest import (
    Node,
    State,
    downstream_of,
    is_enforced,
    is_one_call,
    layer,
    materialization,
    meta,
    name_of,
)
from assay.contracts.partitions import as_names, partition_error
from assay.contracts.references import loose_references
from assay.core.documents import as_written
from assay.core.wording import some_of
from assay.gate.findings import Finding, Place, finding
from assay.gate.places import code_place, feed_place, node_place
from assay.gate.sunsets import Notice, as_day
from assay.schemas.comparison.sql_trees import aggregate_functions, nodes, parse_query
from assay.schemas.marts.columns import has_bare_numeric
from assay.schemas.marts.promises import constraints_of, of_test, tests_of

_NAMED_IN_SQL = re.compile(r'(?i)\b(?:from|join)\s+(?:"?\w+"?\.)?"?(bronze|staging)"?\."?(\w+)')
_KEY_TESTS = {"primary_key": "unique", "unique": "unique", "foreign_key": "reference"}
_LEAST_SHARED = 3
_RISKY = {"external": "gold-is-external", "incremental": "gold-plain-incremental"}


def lint(state: State, errors: list[LocatedError], notice: Notice) -> Iterator[Finding]:
    yield from (_of_error(state, error) for error in errors)
    for contract in state.contracts.values():
        for reference, text in loose_references(contract, state.contracts):
            place = feed_place(state, contract.file, contract.feed, list(reference.at))
            subject = f"{contract.feed}.{reference.columns[0]}"
            yield finding("reference-not-to-key", subject, f"{text}.", place)
    for node in state.own("model"):
        found = [*_of_any_model(state, node), *_near_sunset(state, node, notice)]
        if layer(node) == "gold":
            found += [*_raw_inputs(state, node), *_of_gold(state, node)]
            found += _of_publishing(state, node)
        elif layer(node) == "silver" and (how := _aggregate_in(node["raw_code"])):
            place = code_place(state, node, how)
            found.append(finding("silver-aggregates", name_of(node), f"It uses `{how}`.", place))
        for one in found:
            is_bare = one.severity == "error" and not one.downstream
            yield (
                replace(one, downstream=downstream_of(node["unique_id"], [state]))
                if is_bare
                else one
            )
    has_gold = any(layer(node) == "gold" for node in state.own("model"))
    for exposure in state.own("exposure") if has_gold else []:
        if names := [name_of(node) for node in state.parents(exposure) if layer(node) != "gold"]:
            message = f"It depends on {some_of(names)}, outside gold."
            place = node_place(state, exposure, key="depends_on")
            consumers = (state.as_consumer(exposure),)
            yield finding(
                "exposure-not-on-gold", exposure["name"], message, place, downstream=consumers
            )


def _of_error(state: State, error: LocatedError) -> Finding:
    subject, _, message = error.text.partition(": ")
    [table, *_] = (table for table in state.tables if table["feed"] == error.feed)
    bare = [c["name"] for c in table["columns"] if has_bare_numeric(c["data_type"])]
    is_bare = subject.partition(".")[2] in bare and "data_type" in message
    rule = "numeric-without-precision" if is_bare else "contract-invalid"
    return finding(rule, subject, message, Place(error.file, error.line))


def _of_any_model(state: State, node: Node) -> Iterator[Finding]:
    name = name_of(node)
    for column in node["columns"].values():
        if has_bare_numeric(column["data_type"]):
            message = f"Its type is `{column['data_type']}`."
            place = node_place(state, node, column["name"], "data_type")
            yield finding("numeric-without-precision", f"{name}.{column['name']}", message, place)

    readers = state.readers(node["unique_id"])
    is_own = not is_one_call(node)
    if is_own and len(readers) >= _LEAST_SHARED and not is_enforced(node) and layer(node) != "gold":
        message = f"{some_of([name_of(reader) for reader in readers])} read it."
        yield finding("shared-model-without-contract", name, message, node_place(state, node))

    constraints = constraints_of(node)
    if constraints and materialization(node) == "view":
        place = node_place(state, node, key="materialized")
        yield finding("constraints-on-view", name, "It is a view, and has constraints.", place)

    types = dict.fromkeys(map(str.lower, node["columns"]))
    tested = [promise for test in tests_of(state, node) for promise in of_test(test, types, state)]
    for constraint in (c for c in constraints if c["type"] in _KEY_TESTS):
        kind, columns = _KEY_TESTS[constraint["type"]], constraint["columns"]
        if not any(p.kind == kind and p.columns <= set(map(str.lower, columns)) for p in tested):
            only = columns[0] if len(columns) == 1 else None
            message = f"No test checks its {constraint['type']} on `{as_written(columns)}`."
            place = node_place(state, node, only, "constraints")
            yield finding("key-without-test", f"{name}.{only}" if only else name, message, place)


def _of_gold(state: State, node: Node) -> Iterator[Finding]:
    name, place = name_of(node), node_place(state, node)
    if not is_enforced(node) or not node["columns"]:
        message = (
            "It declares no columns." if is_enforced(node) else "Its contract is not enforced."
        )
        place = node_place(state, node, key="contract")
        fix = f"Run `assay adopt {node['name']}`."
        yield finding("gold-without-contract", name, message, place, fix=fix)
        return
    if not state.owner(node):
        yield finding("gold-without-owner", name, "It has no owner.", place)
    bare = [
        column["name"] for column in node["columns"].values() if not column["description"].strip()
    ]
    if not node["description"].strip():
        yield finding("gold-without-description", name, "It has no description.", place)
    elif bare:
        message = f"There is no description of {some_of(bare)}."
        yield finding("gold-without-description", name, message, node_place(state, node, bare[0]))
    parents = state.parents(node)
    is_about_assay = parents and all(layer(parent) == "audit" for parent in parents)
    versions = [other for other in state.own("model") if other["name"] == node["name"]]
    is_read = any(
        reader not in versions
        for version in versions
        for reader in state.readers(version["unique_id"])
    )
    is_latest = str(node["version"]) == str(node["latest_version"])
    if is_latest and not (is_read or is_about_assay or node["deprecation_date"]):
        yield finding("gold-without-consumer", name, "No exposure or model reads it.", place)


def _of_publishing(state: State, node: Node) -> Iterator[Finding]:
    name, kind = name_of(node), node["config"]["materialized"]
    if kind in _RISKY:
        place = node_place(state, node, key="materialized")
        yield finding(_RISKY[kind], name, f"It is materialized as `{kind}`.", place)
    types = {column["name"]: column["data_type"] or "" for column in node["columns"].values()}
    error = partition_error(as_names(meta(node).get("partition_by")), types)
    if error and is_enforced(node) and types:
        place = node_place(state, node, key="partition_by")
        yield finding("partition-invalid", name, f"Its `partition_by` {error}.", place)


def _raw_inputs(state: State, mart: Node) -> Iterator[Finding]:
    """Models in no layer are looked through."""
    seen, waiting = set(), [(mart, [])]  # type: ignore[var-annotated]
    while waiting:
        node, through = waiting.pop()
        parents = [parent for parent in state.parents(node) if parent["unique_id"] not in seen]
        seen |= {parent["unique_id"] for parent in parents}
        waiting += [(p, [*through, p["name"]]) for p in parents if layer(p) is None]
        read = [parent["name"] for parent in parents if layer(parent) in {"bronze", "staging"}]
        code = re.sub("'[^']*'", "''", _without_comments(node.get("raw_code") or ""))
        ctes = {name.lower() for name in re.findall(r"(?i)(\w+)\s+as\s*\(", code)}
        named = _NAMED_IN_SQL.findall(re.sub(r"(?is)distinct\s+from|\(\s*\w+\s+from\b", "", code))
        read += [f"{schema}.{table}" for schema, table in named if schema.lower() not in ctes]
        for name in read:
            message = f"It reads `{name}`{' through ' + ', '.join(through) if through else ''}."
            place = code_place(state, mart, next(iter(through), name))
            yield finding("gold-reads-bronze", name_of(mart), message, place)


def _near_sunset(state: State, node: Node, notice: Notice) -> Iterator[Finding]:
    sunset = as_day(node["deprecation_date"])
    if sunset is None or sunset > notice.earliest:
        return
    when = "passed on" if sunset < notice.today else "is on"
    for reader in state.readers(node["unique_id"]):
        is_exposure = reader["resource_type"] == "exposure"
        leaves = as_day(reader.get("deprecation_date"))
        if leaves is None or leaves > sunset:
            place = code_place(state, reader, node["name"])
            place = node_place(state, reader, key="depends_on") if is_exposure else place
            message = f"It reads {name_of(node)}, whose sunset {when} {sunset}."
            reached = (state.as_consumer(reader), *downstream_of(reader["unique_id"], [state]))
            yield finding(
                "consumer-near-sunset", name_of(reader), message, place, downstream=reached
            )


def _aggregate_in(code: str) -> str | None:
    """A subquery that only filters, as in an incremental model, leaves the grain as it is."""
    sql = re.sub(r"(?s)\{\{-?\s*config\(.*?\)\s*-?\}\}|\{%.*?%\}", " ", _without_comments(code))
    sql = re.sub(r"(?s)\{\{.*?\}\}", "jinja", sql)
    tree = parse_query(sql)
    if tree is None:
        return "group by" if re.search(r"(?i)\bgroup\s+by\b", re.sub("'[^']*'", "", sql)) else None
    read = {node.get("table_name") for node in nodes(tree, skipping="where_clause")}
    for ctes in [node["cte_map"] for node in nodes(tree) if "cte_map" in node]:
        ctes["map"] = [cte for cte in ctes["map"] if cte["key"].lower() in read]
    for node in nodes(tree, skipping="where_clause"):
        if node.get("group_expressions") or node.get("aggregate_handling") == "FORCE_AGGREGATES":
            return "group by"
        if node.get("class") == "FUNCTION" and node["function_name"] in aggregate_functions():
            return str(node["function_name"]).removesuffix("_star")
    return None


def _without_comments(code: str) -> str:
    return re.sub(r"(?s)('[^'\n]*')|--[^\n]*|/\*.*?\*/|\{#.*?#\}", lambda m: m[1] or "", code)
