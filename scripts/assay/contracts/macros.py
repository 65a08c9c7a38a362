"""The macros that Python uses, with types. So commands apply the build's rules, and not a copy."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from assay.contracts.contract import Column, Contract, Format, Owner
from assay.contracts.errors import ContractError, Place, Probe
from assay.contracts.jinja import Macros
from assay.contracts.source_tables import SourceColumn, SourceTable
from assay.contracts.types import SqlType
from assay.core.frozen import Frozen


class Review(Frozen):
    contracts: list[Contract]
    """The valid ones."""
    errors: list[ContractError]


class OneCallModel(NamedTuple):
    name: str
    folder: str
    call: str
    is_optional: bool


@cache
def _macros(dialect: str = "duckdb") -> Macros:
    return Macros(dialect=dialect)


def release() -> str:
    return str(_macros().release())


# Contracts


def contract_tables(manifest: Mapping[str, object]) -> list[SourceTable]:
    return list(_macros().contract_tables(manifest))


def source_kind(table: SourceTable, lands_files: bool) -> str:
    return str(_macros().source_kind(table["schema"], table["meta"], lands_files))


def review_contracts(tables: Sequence[SourceTable], seeds: Iterable[str]) -> Review:
    return Review(**_macros().review_contracts(tables, list(seeds)))


def table_errors(table: SourceTable) -> list[ContractError]:
    """Those that one contract shows by itself."""
    return [
        contract_error(Place(feed=table["feed"], file=table["file"], at=one["at"]), one["message"])
        for one in _macros().table_errors(table)
    ]


def normalise_contract(table: SourceTable) -> Contract:
    """The table must be free of errors."""
    return Contract(**_macros().normalise_contract(table))


def silver_columns(versions: Sequence[Mapping[str, object]]) -> list[Column]:
    return [Column(**column) for column in _macros().silver_columns(versions)]


def reads_file_name(expression: str) -> bool:
    return bool(_macros().reads_file_name(expression))


def contract_probes(contract: Contract) -> list[Probe]:
    return [Probe(**probe) for probe in _macros().call("contract_probes", contract)]


def contract_error(place: Place, message: str) -> ContractError:
    text = _macros().describe_error(place.feed, {"at": place.at, "message": message})
    return ContractError(feed=place.feed, file=place.file, at=place.at, text=text)


def keys_unknown_to(folder: Path, table: SourceTable) -> list[Place]:
    """The keys of a contract that these macros take, and that those in `folder` do not."""
    paths = _macros().keys_unknown_to(Macros(folder).contract_keys(), table)
    return [Place(feed=table["feed"], file=table["file"], at=at) for at in paths]


@cache
def contract_keys(section: Literal["feed", "column"]) -> frozenset[str]:
    return frozenset(_macros().contract_keys()[section])


@cache
def value_rule_names() -> frozenset[str]:
    return frozenset(_macros().value_rules())


def home_of(section: str) -> str:
    """Where the keys of a section are written, in words."""
    return str(_macros().home_of(section))


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    found: str | None = _macros().nearest(word, list(candidates))
    return found


def rule_messages(column: Column) -> dict[str, str]:
    """What each of its value rules asks for."""
    return {rule["rule"]: rule["message"] for rule in _macros().call("column_rules", column)}


def stated_decimal(format_: Format) -> str | None:
    mark: str | None = _macros().call("stated_decimal", format_)
    return mark


def is_alerted(node: Mapping[str, object]) -> bool:
    """Whether its owner hears of a failed build."""
    return bool(_macros().is_alerted(node))


def owner_of(node: Mapping[str, object], manifest: Mapping[str, object]) -> Owner:
    """Of a model or an exposure."""
    return Owner(**_macros().owner_of(node, manifest))


def scaffolding(
    contracts: Sequence[Contract], lands_files: bool = True, folded: Iterable[str] = ()
) -> list[OneCallModel]:
    models = _macros().call("scaffolding", list(contracts), lands_files, list(folded))
    return [OneCallModel(**model) for model in models]


# Tables


def is_of_loader(column: str) -> bool:
    return bool(_macros().is_of_loader(column))


def without_loader_columns(columns: Sequence[SourceColumn]) -> list[SourceColumn]:
    return list(_macros().without_loader_columns(columns))


def loader_marks() -> list[str]:
    """The columns in which a loader marks a row as deleted or retired."""
    return list(_macros().loader_marks())


def table_places(contract: Contract, types: Mapping[str, str]) -> dict[str, Any]:
    return dict(_macros().call("table_places", contract, types))


def variants_of(column: str, types: Mapping[str, str]) -> list[str]:
    return list(_macros().variants_of(column, types))


def contract_type_for(table_type: str) -> str:
    return str(_macros().contract_type_for(table_type))


def watches_shape(contract: Contract) -> bool:
    return bool(_macros().call("watches_shape", contract))


def misfits(contract: Contract, shape: Frozen) -> list[dict[str, Any]]:
    return list(_macros().call("misfits", contract, shape))


def read_survey(
    contract: Contract, types: Mapping[str, str], found: Sequence[object]
) -> dict[str, Any]:
    return dict(_macros().call("read_survey", contract, types, found))


def compared_columns(contract: Contract, types: Mapping[str, str]) -> list[str]:
    return list(_macros().call("compared_columns", contract, types))


def present_row(
    contract: Contract, types: Mapping[str, str], cells: Mapping[str, str]
) -> dict[str, str]:
    return dict(_macros().call("present_row", contract, types, cells))


def later_snapshot_sql(contract: Contract, staging: str) -> str:
    return str(_macros().call("later_snapshot_sql", contract, staging))


def missed_keys_sql(contract: Contract, staging: str, fates: str, since: int) -> str:
    return str(_macros().call("missed_keys_sql", contract, staging, fates, since))


def overlaps_sql(macro: str, contract: Contract, fates: str, dialect: str, *numbers: object) -> str:
    """One of the queries in whole/overlaps.sql and whole/periods.sql."""
    return str(_macros(dialect).call(macro, contract, fates, *numbers))


def logged_deliveries_sql(staging: str) -> str:
    """The states of a table that is judged in place, with the columns of audit.deliveries."""
    return str(_macros().logged_deliveries_sql(staging))


def how_to_accept(feed: str) -> str:
    return str(_macros().how_to_accept(feed))


# Types


@cache
def parse_type(text: str) -> SqlType | None:
    """None when a contract cannot use it."""
    found = _macros().parse_type(text)
    return SqlType(**found) if found else None


def sql_type(name: str) -> SqlType:
    """Of a name that is known to be valid."""
    found = parse_type(name)
    assert found, name
    return found


def have_common_type(one: SqlType, other: SqlType) -> bool:
    return _macros().call("wider_type", one, other) is not None


@cache
def type_range(type_: SqlType) -> tuple[Decimal, Decimal]:
    """The least and the greatest value of an integer or a numeric."""
    steps = _macros().call("in_steps", 0, type_)
    least, greatest = (Decimal(f"{steps[end]}e-{type_.scale}") for end in ("least", "greatest"))
    return least, greatest


def steps_in_multiple(multiple_of: object, type_: SqlType) -> int | None:
    count: int | None = _macros().call("steps_in_multiple", multiple_of, type_)
    return count


@cache
def format_patterns() -> Mapping[str, str]:
    return dict(_macros().format_patterns())


def time_patterns() -> Mapping[str, str]:
    return dict(_macros().time_patterns())


# SQL that calls the named functions


@cache
def create_functions_sql(dialect: str = "duckdb") -> str:
    return str(_macros(dialect).create_functions_sql(temporary=True))


def staging_sql(contract: Contract, bronze: str) -> str:
    return str(_macros().call("staging_sql", contract, bronze))


def excusing_erased_sql(contract: Contract, judged: str) -> str:
    return str(_macros().call("excusing_erased", contract, judged))


def read_fields_sql(contract: Contract, bronze: str) -> str:
    """The CTEs that end in `fields`."""
    return str(_macros().call("read_fields", contract, bronze))


def convert_cell_sql(text: str, type_: SqlType) -> str:
    return str(_macros().call("convert_value", text, "'cell'", type_, {}))


# SQL that stands alone


def deliveries_sql(contract: Contract, staging: str, dialect: str = "duckdb") -> str:
    """One feed's rows of audit.deliveries."""
    macros = _macros(dialect)
    return str(macros.deliveries_sql([macros.call("delivery_statuses", contract, staging)]))


def joined_values_sql(values: Sequence[str]) -> str:
    """The value of a violation that is about several columns."""
    return str(_macros().joined_values(values))


def would_hold_sql(contract: Contract, staging: str) -> str:
    return str(_macros().call("would_hold_sql", contract, staging))


def profiles_sql(contract: Contract, staging: str) -> str:
    """One feed's rows of audit.profiles."""
    return str(_macros().call("feed_profiles", contract, staging))


def json_pointer_sql(path: Sequence[str]) -> str:
    return str(_macros().json_pointer(path))


def protect_numbers_sql(document: str, dialect: str = "duckdb") -> str:
    return str(_macros(dialect).protect_numbers(document))


def json_member_sql(document: str, path: Sequence[str], dialect: str) -> str:
    """The text of the member at a path, with every digit of a number."""
    member = f"json_extract({protect_numbers_sql(document, dialect)}, {json_pointer_sql(path)})"
    return str(_macros().let("_json", member, _macros().json_text("_json")))


def is_lax_json_sql(text: str) -> str:
    return str(_macros().is_lax_json(text))


def without_strings_sql(text: str) -> str:
    return str(_macros().without_strings(text))


def has_long_number_sql(text: str) -> str:
    return str(_macros().has_long_number(text))


# Marts


def row_hash(types: Mapping[str, str]) -> str:
    """SQL, for a row with these columns of DuckDB's types."""
    return str(_macros().row_hash(types))


def rows_differ_sql(types: Mapping[str, str], one: str, other: str, dialect: str) -> str:
    return str(_macros(dialect).rows_differ_sql(types, one, other))
