"""The namespace that Assay builds for dbt is the one that dbt would build."""

from types import SimpleNamespace

import pytest
from dbt.clients.jinja import MacroStack
from dbt.context.macros import MacroNamespace, MacroNamespaceBuilder

from assay.dbt_glue.macro_namespaces import build_namespace

NAMES = {
    "dbt": ["a", "b", "c", "only_dbt"],
    "dbt_duckdb": ["a", "b", "c"],
    "root": ["a", "b", "assay"],
    "assay": ["a", "only_assay", "dbt"],
    "empty": [],
}
MACROS = {
    package: {name: SimpleNamespace(name=name, package_name=package) for name in names}
    for package, names in NAMES.items()
}


def shown(member):
    if isinstance(member, dict):
        return {name: shown(one) for name, one in member.items()}
    return member and (member.macro, id(member.context), member.node, member.stack)


@pytest.mark.parametrize("package", ["root", "assay", "dbt", "empty"])
def test_each_name_finds_the_same_macro(package):
    arguments, context = ("root", package, MacroStack(), ["dbt_duckdb", "dbt"], "a node"), {}
    theirs = MacroNamespaceBuilder(*arguments).build_namespace(MACROS, context)
    assert type(theirs) is MacroNamespace

    ours = build_namespace(MacroNamespaceBuilder(*arguments), MACROS, context)

    assert shown({} | ours) == shown(dict(theirs))
    for place in (None, "dbt", "root", "assay"):
        for name in ("a", "b", "c", "only_assay", "missing"):
            found = [one.get_from_package(place, name) for one in (ours, theirs)]
            assert shown(found[0]) == shown(found[1])
    for namespace in (ours, theirs):
        namespace.global_project_namespace["c"] = "a unit test's override"
        assert namespace.get_from_package(None, "c") == "a unit test's override"
