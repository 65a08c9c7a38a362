"""Matches the cells of a header with the fields of a contract."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from assay.bronze.entries import StoredFile
from assay.contracts.feed import Feed, Field


@lru_cache(maxsize=8192)
def fold(name: str) -> str:
    """A name without its case, spaces, punctuation or Unicode form."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in letters if unicodedata.category(c)[0] in "LMN") or letters


def candidates(header: Sequence[str], fields: Mapping[str, Field]) -> dict[str, list[int]]:
    """For each field, the positions of the cells that could be it.

    A cell that is spelled exactly like one column's field is no candidate for another's. Nor is
    one spelled like an expression's field, where the column has an exact cell of its own.
    """
    by_fold: dict[str, list[int]] = {}
    for position, cell in enumerate(header):
        by_fold.setdefault(fold(cell), []).append(position)
    exact = {field.name: field for field in fields.values()}

    def may_be(cell: str, field: Field) -> bool:
        rival = exact.get(cell, field)
        return rival is field or not (field.is_column and (rival.is_column or field.name in header))

    return {
        slot: [at for at in by_fold.get(fold(field.name), []) if may_be(header[at], field)]
        for slot, field in fields.items()
    }


def match(header: Sequence[str], fields: Mapping[str, Field]) -> dict[str, int]:
    """The position of each field that the header has without doubt. No cell feeds two columns."""
    matched: dict[str, int] = {}
    taken = set()
    for slot, positions in candidates(header, fields).items():
        field = fields[slot]
        best = [position for position in positions if header[position] == field.name] or positions
        if len(best) == 1 and not (field.is_column and best[0] in taken):
            matched[slot] = best[0]
            if field.is_column:
                taken.add(best[0])
    return matched


def never_delivered(feed: Feed, files: Sequence[StoredFile]) -> list[str]:
    """The fields that only expressions read and that none of the feed's records has had."""
    stored = [file for file in files if file.feed == feed.name and (file.header or file.members)]
    cells = {fold(name) for file in stored for name in file.header.values()}
    members = {name for file in stored for name in file.members}
    return [
        field.name
        for field in feed.fields.values()
        if stored
        and not field.is_column
        and fold(field.name) not in cells
        and not members & {field.name, field.name.split(".")[0]}
    ]
