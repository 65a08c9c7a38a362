"""Finds the files in which a number such as 23.824 was read with a guess at its decimal mark."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from assay.bronze.entries import Delivery
from assay.bronze.log import Log
from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.core.sql import identifier, literal, text_list
from assay.engines.engine import Engine
from assay.health.state import DotsGuess, FeedHealth
from assay.landing.sources import source_of

_OUTWEIGH_A_COMMA = 5
"""As in the macro `assay_decimal_mark`."""


class _Clues(NamedTuple):
    """How many cells show a decimal point, a decimal comma, or a dot that may be either."""

    points: int = 0
    commas: int = 0
    lone: int = 0

    @property
    def shows_a_mark(self) -> bool:
        return bool(self.points or self.commas)

    @property
    def is_guessed(self) -> bool:
        is_outweighed = self.commas == 1 and self.lone >= _OUTWEIGH_A_COMMA
        return not self.points and (not self.commas or is_outweighed)


Tallies = Mapping[int, list[_Clues]]
"""For each delivery, those of each field."""


def find_lone_dots(
    engine: Engine, bronze: Log, contract: Contract, known: FeedHealth | None = None
) -> DotsGuess:
    """Files in which an earlier build found no guess are not read again."""
    slots = {
        slot: column.name
        for version in contract.versions
        for column in version.columns
        if column.type.is_number and "encoding" not in column.rules
        for slot in column.slots
    }
    own = [d for d in bronze.deliveries if d.feed == contract.feed and d.outcome == "landed"]
    withdrawn = [d.sequence for d in own if bronze.is_withdrawn(d)]
    basis = f"{slots} {withdrawn} {max(bronze.reread_in.values(), default=0)}"
    has_rows = any(file.feed == contract.feed and file.kind == "rows" for file in bronze.files)
    has_rows = has_rows and source_of(contract).has_deliveries
    if not (slots and own and has_rows) or macros.stated_decimal(contract.format):
        return DotsGuess()
    before = known.dots if known else DotsGuess()
    if before.basis != basis or before.last_sequence > own[-1].sequence:
        before = DotsGuess()
    if before.last_sequence == own[-1].sequence:
        return before
    files = [
        pieces
        for pieces in _files(contract, own)
        if pieces[-1].sequence > before.last_sequence or pieces[-1].name in before.deliveries
    ]
    tallies = _tally(engine, contract, list(slots), [d.sequence for file in files for d in file])
    found = [
        (pieces[-1].name, list(slots.values())[at], bool(clues.commas))
        for pieces in files
        for at, clues in _guessed(contract, pieces, tallies, withdrawn)
    ]
    return DotsGuess(
        deliveries=list(dict.fromkeys(name for name, _, _ in reversed(found))),
        columns=list(dict.fromkeys(column for _, column, _ in found)),
        has_comma=any(has_comma for _, _, has_comma in found),
        basis=basis,
        last_sequence=own[-1].sequence,
    )


def _files(contract: Contract, landed: list[Delivery]) -> list[list[Delivery]]:
    """A tail is read with its file, and a snapshot's differences with the rows that they join."""
    files: dict[int, list[Delivery]] = {}
    start = 0
    for delivery in landed:
        start = start if delivery.extent == "difference" else delivery.file_sequence
        files.setdefault(start, []).append(delivery)
    return list(files.values())[-1 if contract.delivery == "snapshot" else 0 :]


def _guessed(
    contract: Contract, pieces: list[Delivery], tallies: Tallies, withdrawn: list[int]
) -> Iterator[tuple[int, _Clues]]:
    """The place of each field with a guess that the whole file has not borne out, and what that
    shows. What a growing file shows later does not change how its start was read."""
    seen = [(one.sequence, tallies[one.sequence]) for one in pieces if one.sequence in tallies]
    whole = _deciding([fields for _, fields in seen])
    is_snapshot = contract.delivery == "snapshot"
    so_far: list[list[_Clues]] = []
    for sequence, fields in seen:
        so_far = [[_total(column) for column in zip(*so_far, fields, strict=True)]]
        if (pieces[-1].sequence if is_snapshot else sequence) not in withdrawn:
            for at, then in enumerate(whole if is_snapshot else _deciding(so_far)):
                if fields[at].lone and then.is_guessed and whole[at].points <= whole[at].commas:
                    yield at, whole[at]


def _deciding(pieces: list[list[_Clues]]) -> list[_Clues]:
    """For each field its own, or if they show no mark, those of all fields."""
    own = [_total(column) for column in zip(*pieces, strict=True)]
    shared = _total(own)
    return [clues if clues.shows_a_mark else shared for clues in own]


def _total(clues: Iterable[_Clues]) -> _Clues:
    return _Clues(*map(sum, zip(*clues, strict=True)))


def _tally(engine: Engine, contract: Contract, slots: list[str], sequences: list[int]) -> Tallies:
    """Of these deliveries, if any has a lone dot."""
    rows = f"""bronze.{identifier(contract.feed)} where not _is_json
        and _sequence >= {min(sequences)} and _sequence in ({", ".join(map(str, sequences))})"""
    suspects = f'{rows} and list_has_any(":marked", {text_list(slots)})'
    any_lone = " or ".join(map(_is_lone, slots))
    if not engine.rows(f"select 1 from {suspects} and ({any_lone}) limit 1"):
        return {}
    counts = ", ".join(
        f"count(*) filter ({test})"
        for slot in slots
        for test in [_shows(slot, ".", ","), _shows(slot, ",", "."), _is_lone(slot)]
    )
    return {
        sequence: [_Clues(*found[at : at + 3]) for at in range(0, len(found), 3)]
        for sequence, *found in engine.rows(f"select _sequence, {counts} from {rows} group by 1")
    }


def _is_lone(slot: str) -> str:
    """An expression may take any words off it."""
    is_lone = _is_like(slot, _lone("."), "[^0-9]*")
    return f"case when {identifier(slot)} like '%.___%' then {is_lone} end"


def _shows(slot: str, mark: str, other: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{other} '\u00a0\u202f][0-9]{{2,3}})+"
    decimal = f"(?:[0-9]*|{grouped})[{mark}][0-9]+"
    thousands = f"[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}}){{2,}}"
    return f"{_is_like(slot, f'{decimal}|{thousands}')} and not {_is_like(slot, _lone(mark))}"


def _lone(mark: str) -> str:
    return f"[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}"


def _is_like(slot: str, number: str, around: str = "[^0-9.,a-z]*") -> str:
    is_typed = f'coalesce(list_contains(":typed", {literal(slot)}), false)'
    pattern = literal(f"{around}(?:{number}){around}")
    return f"(regexp_full_match({identifier(slot)}, {pattern}) and not {is_typed})"
