"""Which delivered values may appear in output: those of declared columns that are not `pii`."""

from collections.abc import Iterable
from typing import Any

from assay.bronze.headers import fold
from assay.wording import shortened

_MOST_CHARACTERS = 80


def shown_columns(contracts: Iterable[dict[str, Any]]) -> set[str]:
    """Of one feed, in all the given forms of its contract. A column is as private as any other
    that reads the same field, a part of it, or the object around it."""
    columns = [
        (column, [_path(contract["fields"][slot]["name"]) for slot in column["slots"]])
        for contract in contracts
        for version in contract["versions"]
        for column in version["columns"]
    ]
    private = [path for column, paths in columns if column["rules"].get("pii") for path in paths]
    hidden = {
        column["name"]
        for column, paths in columns
        if column["rules"].get("pii")
        or any(a.startswith(b) or b.startswith(a) for a in paths for b in private)
    }
    return {column["name"] for column, _ in columns} - hidden


def shown_value(shown: set[str], rule: str, field: str | None, value: str | None) -> str | None:
    """A violation's value, shortened, if it may be shown."""
    if value is None or field not in shown or rule in {"unknown_field", "check"}:
        return None
    return shortened(value, _MOST_CHARACTERS)


def _path(field: str) -> str:
    return "".join(f"{fold(step)}." for step in field.split("."))
