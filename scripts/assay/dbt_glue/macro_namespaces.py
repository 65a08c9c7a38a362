"""dbt wraps every macro anew for each context, of which a model has about six. With Assay's several
hundred macros that takes a quarter of a small build. This gives the same with less work."""

from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any

from dbt.clients.jinja import MacroGenerator
from dbt.context.macros import MacroNamespace, MacroNamespaceBuilder

_KNOWN_DBT = "1.11."


class _Generator(MacroGenerator):
    _bound: Callable[..., Any] | None = None

    def __init__(self, macro: Any, context: dict[str, Any], node: Any, stack: Any) -> None:
        self.macro, self.context, self.node, self.stack = macro, context, node, stack

    def get_macro(self) -> Callable[..., Any]:
        """It looks up its names in the context when it is called, so one serves every call."""
        self._bound = self._bound or super().get_macro()
        return self._bound


class _Namespace(dict[str, Any], MacroNamespace):
    """A context copies it as the dict that it is. A lookup searches the packages, as dbt's does,
    since a unit test puts its overrides there."""

    __getitem__ = MacroNamespace.__getitem__
    get = Mapping.get  # type: ignore[assignment]

    def __init__(self, *namespaces: Any) -> None:
        MacroNamespace.__init__(self, *namespaces)
        for names in reversed(list(self._search_order())):
            self.update(names)


def build_namespace(
    builder: MacroNamespaceBuilder, macros_by_package: Mapping[str, Any], ctx: dict[str, Any]
) -> MacroNamespace:
    node, stack = builder.node, builder.thread_ctx
    packages = {
        package: {name: _Generator(macro, ctx, node, stack) for name, macro in macros.items()}
        for package, macros in macros_by_package.items()
        if macros
    }
    of_dbt: dict[str, Any] = {}
    for package in reversed(builder.internal_package_names_order):
        of_dbt |= packages.pop(package, {})
    own, root = builder.search_package, builder.root_package
    of_root = dict(packages.get(root, {})) if root != own else {}
    return _Namespace(of_root, dict(packages.get(own, {})), of_dbt, packages)


def build_namespaces_sooner() -> None:
    """None of this is public in dbt, so any other release of it is left to do it itself."""
    if version("dbt-core").startswith(_KNOWN_DBT):
        MacroNamespaceBuilder.build_namespace = build_namespace  # type: ignore[method-assign, assignment]
