"""The branches of a feed's view that read the rows of text files and workbooks.

A header with a branch of its own is the quickest to read. But every query must plan each branch, so
only the headers with the most data get one. The others share one that looks up where each cell is.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assay.bronze import headers
from assay.bronze.entries import StoredFile
from assay.bronze.log import Log
from assay.bronze.scans import scan, without
from assay.bronze.view_columns import STORED, Branch, Columns
from assay.core.spreadsheets import NOTE_COLUMN, unescape_formula
from assay.core.sql import identifier, literal, read_parquet, text_list

MOST_OWN_BRANCHES = 4
_FILES_IN_SCAN = 100
"""A scan has every column of each of its files."""


@dataclass
class _Layout:
    """Where the files with one header have the view's columns. Positions start at 0."""

    files: Sequence[StoredFile]
    matched: dict[str, int]
    """By slot."""
    others: dict[int, str]
    """The cells that no field reads, each with the name under which a violation shows it."""
    shown_as: dict[str, int]
    """The view's columns for those."""

    @property
    def names(self) -> list[str]:
        return list(self.files[0].header.values())

    @property
    def is_export(self) -> bool:
        return NOTE_COLUMN in self.names


def row_branches(
    bronze: Log, by_header: Sequence[Sequence[StoredFile]], columns: Columns, dialect: str
) -> list[Branch]:
    layouts = [_layout(files, columns) for files in by_header]
    layouts.sort(key=lambda layout: -sum(file.size for file in layout.files))
    own: list[_Layout] = []
    shared: list[_Layout] = []
    for rank, layout in enumerate(layouts):
        may_share = dialect == "duckdb" and layout.names and not layout.is_export
        (shared if may_share and rank >= MOST_OWN_BRANCHES else own).append(layout)
    branches = []
    for layout in own:
        values = _own_values(layout, columns)
        for files in _by_marks(layout, columns):
            marked = {slot for file in files for slot in _marked(file, layout, columns)}
            relation = scan(list(map(bronze.source, files)))
            branches.append(Branch(values | {":marked": text_list(sorted(marked))}, relation))
    if shared:
        branches.append(
            Branch(_shared_values(shared, columns), _shared_rows(bronze, shared, columns))
        )
    return branches


def _layout(files: Sequence[StoredFile], columns: Columns) -> _Layout:
    names = list(files[0].header.values())
    matched = headers.match(names, columns.fields)
    # A row that may be a record has values where a header has names.
    is_header = NOTE_COLUMN in names or not columns.fields
    is_header = is_header or headers.is_credible(names, columns.fields)
    read = set(matched.values())
    others = {
        at: name if is_header else f"column_{at + 1}"
        for at, name in enumerate(names)
        if at not in read and name != NOTE_COLUMN
    }
    shown_as: dict[str, int] = {}
    for at in others:
        if column := columns.undeclared(names[at], shown_as):
            shown_as[column] = at
    return _Layout(files, matched, others, shown_as)


def _marked(file: StoredFile, layout: _Layout, columns: Columns) -> set[str]:
    """The fields in which a number could have two readings, or show a decimal comma."""
    stored = list(file.header)
    marked = set(stored if file.marked is None else file.marked)
    in_folders = columns.from_folders.keys() - layout.matched.keys()
    return in_folders | {slot for slot, at in layout.matched.items() if stored[at] in marked}


def _by_marks(layout: _Layout, columns: Columns) -> Iterable[list[StoredFile]]:
    """The files with no such number are kept apart, so that a search for one can skip them."""
    numbers = {slot for one in columns.contract.columns if one.type.is_number for slot in one.slots}
    groups: dict[bool, list[StoredFile]] = {}
    for file in layout.files:
        groups.setdefault(numbers.isdisjoint(_marked(file, layout, columns)), []).append(file)
    return groups.values()


def _own_values(layout: _Layout, columns: Columns) -> dict[str, str]:
    cells = [f"stored.{identifier(column)}" for column in layout.files[0].header]
    cells = list(map(unescape_formula, cells)) if layout.is_export else cells
    values = columns.from_folders | {slot: cells[at] for slot, at in layout.matched.items()}
    present = list(values)
    values |= {column: cells[at] for column, at in layout.shown_as.items()}
    if layout.others:
        members = (_member(literal(name), cells[at]) for at, name in layout.others.items())
        values["_undeclared"] = _filled(f"[{', '.join(members)}]")
    slots = {at: slot for slot, at in layout.matched.items()}
    if len(slots) == len(cells):
        values[":cell_slots"] = text_list([slots[at] for at in sorted(slots)])
    if layout.files[0].has_types:
        typed = (_typed(slot, str(at + 1)) for slot, at in layout.matched.items())
        values[":typed"] = f"[{', '.join(typed)}]"
    return (
        values
        | STORED
        | {
            "_is_json": "false",
            "_header": text_list(layout.names),
            "_cells": f"[{', '.join(cells)}]",
            "_fields": text_list(present),
        }
    )


def _shared_values(layouts: Sequence[_Layout], columns: Columns) -> dict[str, str]:
    values, typed = {}, []
    for at, slot in enumerate(columns.fields):
        position = f"stored.positions[{at + 1}]"
        elsewhere = columns.from_folders.get(slot, "null")
        values[slot] = f"if({position} is null, {elsewhere}, stored.cells[{position}])"
        typed.append(_typed(slot, position))
    for column in {column: None for layout in layouts for column in layout.shown_as}:
        values[column] = f"stored.cells[stored.shown_as[{literal(column)}]]"
    if any(layout.files[0].has_types for layout in layouts):
        values[":typed"] = f"if(stored._typed is null, null, [{', '.join(typed)}])"
    member = _member("other.name", "stored.cells[other.position]")
    return (
        values
        | STORED
        | {
            "_is_json": "false",
            "_header": "stored.header",
            "_cells": "stored.cells[: len(stored.header)]",
            "_fields": "stored.fields",
            "_undeclared": _filled(f"list_transform(stored.others, lambda other: {member})"),
            ":marked": text_list(columns.fields),
        }
    )


def _shared_rows(bronze: Log, layouts: Sequence[_Layout], columns: Columns) -> str:
    """Each row with a list of its `cells`, and with its layout."""
    by_stale: dict[frozenset[int], list[tuple[int, StoredFile]]] = {}
    for number, layout in enumerate(layouts):
        for file in layout.files:
            by_stale.setdefault(bronze.source(file).stale, []).append((number, file))
    scans = [
        _cells_of(bronze, files[start : start + _FILES_IN_SCAN]) + without(stale)
        for stale, files in by_stale.items()
        for start in range(0, len(files), _FILES_IN_SCAN)
    ]
    described = [_described(number, layout, columns) for number, layout in enumerate(layouts)]
    types = """[{
        "layout": "integer", "header": ["varchar"], "fields": ["varchar"], "positions": ["integer"],
        "others": [{"position": "integer", "name": "varchar"}], "shown_as": "map(varchar, integer)"
    }]"""
    return f"""(
        from ({" union all ".join(scans)})
        inner join (
            select unnest(from_json({literal(json.dumps(described))}, '{types}'), max_depth := 2)
        ) using (layout)
    )"""


def _cells_of(bronze: Log, files: Sequence[tuple[int, StoredFile]]) -> str:
    spellings: dict[int, dict[str, None]] = {}
    for _, file in files:
        for at, column in enumerate(file.header):
            spellings.setdefault(at, {})[identifier(column)] = None
    cells = (f"coalesce({', '.join(names)})" for names in spellings.values())
    typed = "_typed" if any(file.has_types for _, file in files) else "cast(null as varchar)"
    return (
        f"select {', '.join(STORED)}, {typed} as _typed, [{', '.join(cells)}] as cells, "
        f"{[number for number, _ in files]}[cast(file_index as integer) + 1] as layout "
        f"from {read_parquet((bronze.source(file).path for _, file in files), by_name=True)}"
    )


def _described(number: int, layout: _Layout, columns: Columns) -> dict[str, object]:
    """Positions start at 1."""
    positions = {slot: at + 1 for slot, at in layout.matched.items()}
    others = [{"position": at + 1, "name": name} for at, name in layout.others.items()]
    return {
        "layout": number,
        "header": layout.names,
        "fields": list(columns.from_folders | positions),
        "positions": list(map(positions.get, columns.fields)),
        "others": others or None,
        "shown_as": {column: at + 1 for column, at in layout.shown_as.items()},
    }


def _member(name: str, cell: str) -> str:
    return f"{{'field': {name}, 'value': {cell}}}"


def _filled(members: str) -> str:
    return f"list_filter({members}, lambda m: trim(m.value) <> '')"


def _typed(slot: str, position: str) -> str:
    return (
        f"case substr(stored._typed, {position}, 1) "
        f"when '1' then {literal(slot)} when 'e' then {literal(f'#error {slot}')} else '' end"
    )
