"""The columns of a feed's view of bronze."""

from collections.abc import Container
from typing import NamedTuple

from assay.contracts.contract import Contract

SYSTEM_COLUMNS = {
    "_delivery": "varchar",
    "_line": "bigint",
    "_ingested_at": "timestamptz",
    "_sequence": "integer",
    "_raw": "varchar",
    "_fault": "varchar",
    "_is_json": "boolean",
    "_document": "varchar",
    "_header": "varchar[]",
    "_cells": "varchar[]",
    "_fields": "varchar[]",
    "_undeclared": 'struct("field" varchar, "value" varchar)[]',
    ":typed": "varchar[]",
    ":is_exact": "boolean",
    ":is_declared": "boolean",
    ":marked": "varchar[]",
    ":branch": "integer",
    ":cell_slots": "varchar[]",
}
STORED = {name: name for name in list(SYSTEM_COLUMNS)[:6]}
_MOST_UNDECLARED_COLUMNS = 200


class Branch(NamedTuple):
    """One part of the view's union."""

    values: dict[str, str]
    """SQL for the columns that are not null."""
    relation: str
    """What they read, as `stored`."""


class Columns:
    """The contract's fields, then the others under their first spelling."""

    def __init__(self, contract: Contract, from_folders: dict[str, str]) -> None:
        self.contract, self.fields = contract, contract.fields
        self.from_folders = from_folders
        """SQL for the fields that a `name=value` folder may give, by slot."""
        self.names = {slot.lower(): slot for slot in contract.fields}

    def undeclared(self, name: str, used: Container[str]) -> str | None:
        name = name.replace("\0", "") or "_"
        while True:
            column = self.names.get(name.lower(), name)
            if not (column in self.fields or column in used or name.lower() in SYSTEM_COLUMNS):
                break
            name += "_"
        is_full = len(self.names) >= len(self.fields) + _MOST_UNDECLARED_COLUMNS
        if is_full and name.lower() not in self.names:
            return None
        return self.names.setdefault(name.lower(), name)
