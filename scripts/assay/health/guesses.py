"""What a build had to guess about a feed. Each guess is shown until the contract settles it."""

from collections.abc import Iterator

from assay.bronze import headers
from assay.bronze.entries import Delivery
from assay.bronze.log import Log
from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.core.sql import identifier, literal, text_list
from assay.core.wording import some_of
from assay.engines.engine import Engine
from assay.health.state import DotsGuess, FeedHealth
from assay.landing.guesses import Guess, guesses
from assay.landing.sources import source_of

_LONE_DOT = "[^0-9]*[1-9][0-9]{0,2}[.][0-9]{3}[^0-9]*"
_TWO_READINGS = "[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*"


def all_guesses(bronze: Log, contract: Contract, dots: DotsGuess) -> Iterator[Guess]:
    own = [d for d in bronze.deliveries if d.feed == contract.feed and not bronze.is_withdrawn(d)]
    yield from guesses(own, contract.format)
    yield from dots_guess(dots)
    for name, cells in headers.mixed_signs(contract, bronze.files).items():
        yield Guess(
            text=f"{name} is read from {' and '.join(f'`{cell}`' for cell in cells)} alike",
            next_step="If they are not of one kind, name the right one in the column's `from`.",
        )


def dots_guess(dots: DotsGuess) -> Iterator[Guess]:
    if dots.deliveries:
        yield Guess(
            text=f"Guessed that the dot in {some_of(dots.columns)} of {some_of(dots.deliveries)} "
            "is a decimal point: each has three digits after it, so it could mark thousands",
            next_step='Set `format.decimal` in the contract: "," if it does, and else ".".',
        )


def find_lone_dots(
    engine: Engine, bronze: Log, contract: Contract, known: FeedHealth | None = None
) -> DotsGuess:
    """The files in which a number such as 23.824 was read with no evidence of its decimal mark.
    Deliveries that an earlier build found without such numbers are not read again."""
    slots = {
        column.slots[0]: column.name
        for version in contract.versions
        for column in version.columns
        if column.type.is_number and len(column.slots) == 1 and "encoding" not in column.rules
    }
    own = [d for d in bronze.deliveries if d.feed == contract.feed and d.outcome == "landed"]
    withdrawn = [d.sequence for d in own if bronze.is_withdrawn(d)]
    basis = f"{sorted(slots.items())} {withdrawn} {max(bronze.reread_in.values(), default=0)}"
    has_rows = any(file.feed == contract.feed and file.kind == "rows" for file in bronze.files)
    has_rows = has_rows and source_of(contract).has_deliveries
    if not (slots and own and has_rows) or macros.stated_decimal(contract.format):
        return DotsGuess()
    before = known.dots if known and known.dots.basis == basis else DotsGuess()
    if before.last_sequence == own[-1].sequence:
        return before
    result = DotsGuess(basis=basis, last_sequence=own[-1].sequence)
    since = 0 if before.has_any else before.last_sequence
    rows = f"bronze.{identifier(contract.feed)} where not _is_json"
    any_lone = " or ".join(map(_is_lone, slots))
    suspects = f'{rows} and list_has_any(":marked", {text_list(slots)}) and _sequence > {since}'
    if not engine.rows(f"select 1 from {suspects} and ({any_lone}) limit 1"):
        return result
    tallies = {
        sequence: (has_evidence, [slot for slot, has in zip(slots, lone, strict=True) if has])
        for sequence, has_evidence, *lone in engine.rows(f"""
            select _sequence, bool_or({" or ".join(map(_is_evidence, slots))}),
                {", ".join(f"bool_or({_is_lone(slot)})" for slot in slots)}
            from {rows} group by _sequence
        """)
    }
    # A tail is read with its file, and a snapshot's differences with the rows that they join.
    files: dict[int, list[Delivery]] = {}
    start = 0
    for delivery in own:
        start = start if delivery.extent == "difference" else delivery.file_sequence
        files.setdefault(start, []).append(delivery)
    found: dict[str, list[str]] = {}
    for pieces in list(files.values())[-1 if contract.delivery == "snapshot" else 0 :]:
        seen = [tallies[d.sequence] for d in pieces if d.sequence in tallies]
        lone = [slot for _, of_piece in seen for slot in of_piece]
        if lone and not any(has for has, _ in seen) and pieces[-1].sequence not in withdrawn:
            found[pieces[-1].name] = lone
    columns = dict.fromkeys(slots[slot] for lone in found.values() for slot in lone)
    changes = {"has_any": True, "deliveries": list(found)[::-1], "columns": list(columns)}
    return result.model_copy(update=changes)


def _is_text(slot: str) -> str:
    return f'not coalesce(list_contains(":typed", {literal(slot)}), false)'


def _is_lone(slot: str) -> str:
    cell = identifier(slot)
    return (
        f"case when {cell} like '%.___%' "
        f"then regexp_full_match({cell}, '{_LONE_DOT}') and {_is_text(slot)} else false end"
    )


def _is_evidence(slot: str) -> str:
    cell = identifier(slot)
    return (
        f"(regexp_matches({cell}, '[0-9][.][0-9]|[0-9],[0-9]') "
        f"and not regexp_full_match({cell}, '{_TWO_READINGS}') and {_is_text(slot)})"
    )
