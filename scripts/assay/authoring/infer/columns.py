"""Gives each field the best type under which the build's own SQL accepts all of its values."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from assay.authoring.infer import locales, types
from assay.authoring.infer.profile import Profile
from assay.authoring.infer.types import Choice
from assay.bronze.entries import Delivery
from assay.contracts.contract import Contract
from assay.contracts.drafts import Draft, DraftColumn
from assay.core.sql import identifier, literal
from assay.core.wording import counted
from assay.engines.scratch.runner import ScratchRunner

# No producer means these as text, so they are nulls in every column.
_CERTAIN_NULLS = {"NULL", "\\N"}
_NEAR_MISSES = {"number": "a number", "date": "a date", "timestamp": "a timestamp"}


class Sample(NamedTuple):
    connection: DuckDBPyConnection
    runner: ScratchRunner
    deliveries: list[Delivery]
    """None for a table."""


@dataclass
class Field:
    source: str | int
    name: str
    profile: Profile
    choices: list[Choice]

    @property
    def is_typed(self) -> bool:
        return self.choices[0].data_type not in {"varchar", "json"}


def settle_columns(
    sample: Sample, draft: Draft, profiles: list[Profile], known: Mapping[str, list[str]] = {}
) -> Contract:
    """Retypes `draft`, whose columns are all text, but those whose types to try are `known`.
    Returns it as it was last tried, and leaves the well-formed records in `records`."""
    connection, stated = sample.connection, draft.keys["format"]
    named = {c.name: profile for c, profile in zip(draft.columns, profiles, strict=True)}
    named = {name: profile for name, profile in named.items() if name not in known}
    numbers = locales.number_format([p for name, p in named.items() if types.is_number(name, p)])
    fields = []
    for column, profile in zip(draft.columns, profiles, strict=True):
        source = column.rules.get("from", column.name)
        if column.name in known:
            fields.append(
                Field(source, column.name, Profile(), list(map(Choice, known[column.name])))
            )
            continue
        choices = types.choices(
            column.name, profile, numbers.get("decimal"), _stored(sample, source)
        )
        fields.append(Field(source, column.name, profile, choices))
    dates = _date_format(sample, fields)
    while True:
        nulls = _null_values(fields)
        draft.keys["format"] = stated | numbers | dates | ({"null_values": nulls} if nulls else {})
        draft.columns = [_column(sample, field, nulls) for field in fields]
        contract = draft.normalised()
        staging = sample.runner.build_one(contract, f"stg_{draft.feed}")
        connection.execute(f"create or replace view judged as select * from {staging}")
        violations = connection.execute(
            "select distinct violation.rule, violation.field, "
            "contains(violation.message, 'a spreadsheet''s error') "
            "from (select unnest(_violations) as violation from judged)"
        ).fetchall()
        misfits = {
            name
            for rule, name, is_error in violations
            if rule in {"type", "ambiguous"} and not is_error
        }
        failed = [field for field in fields if field.name in misfits and len(field.choices) > 1]
        if not failed:
            break
        for field in failed:
            field.choices.pop(0)
    for column in draft.columns:
        if ("type", column.name, True) in violations:
            column.notes.append(
                "Some cells hold an error, such as #N/A. Their records are rejected."
            )
    if any(rule == "unknown_field" for rule, *_ in violations):
        draft.keys["unknown_fields"] = "allow"
        draft.notes["unknown_fields"] = ["Some fields have names that a contract cannot give."]
    connection.execute(
        "create view records as select * from judged "
        "where _violations is null or _violations[1].field is not null"
    )
    return contract


def _stored(sample: Sample, source: str | int) -> str | None:
    """A field's type, if every Parquet sample that has it agrees."""
    schemas = (delivery.how_read.get("types") for delivery in sample.deliveries)
    found = {one[source] for one in schemas if isinstance(one, dict) and source in one}
    return found.pop() if len(found) == 1 else None


def _date_format(sample: Sample, fields: list[Field]) -> dict[str, str]:
    """A column that does not itself show the order is not given another column's."""

    def patterns(moments: list[Field]) -> list[str]:
        profiles = {_field_name(field.source): field.profile for field in moments}
        return locales.date_patterns(sample.connection, profiles)

    found = {}
    for key in ("date", "timestamp"):
        moments = [
            f
            for f in fields
            if f.profile.count and f.choices[0].data_type.removesuffix("tz") == key
        ]
        if len(shared := patterns(moments)) == 1:
            found[key] = shared[0]
            for field in moments:
                if len(patterns([field])) > 1:
                    field.choices.pop(0)
    return found


def _field_name(source: str | int) -> str:
    return source if isinstance(source, str) else f"column_{source}"


def _null_values(fields: list[Field]) -> list[str]:
    """`null_values` applies to every column, so it leaves out what a text column also has."""
    typed = {text for field in fields if field.is_typed for text in field.profile.placeholders}
    other = {text for field in fields if not field.is_typed for text in field.profile.placeholders}
    return sorted(typed - (other - _CERTAIN_NULLS))


def _column(sample: Sample, field: Field, nulls: list[str]) -> DraftColumn:
    choice, profile = field.choices[0], field.profile
    rules: dict[str, Any] = {} if field.source == field.name else {"from": field.source}
    value = bare = _in_expression(sample, field.name)
    if field.is_typed:
        for text in profile.placeholders:
            value = value if text in nulls else f"nullif({value}, {literal(text)})"
        for currency in profile.currencies:
            value = f"replace({value}, {literal(currency)}, '')"
            rules["unit"] = currency
    if value != bare or choice.as_text:
        rules["expression"] = f"trim({value})" if value == bare else value
    note = choice.note or (_near_miss(sample, profile) if choice.data_type == "varchar" else None)
    return DraftColumn(field.name, choice.data_type, rules, [note] if note else [])


def _in_expression(sample: Sample, name: str) -> str:
    needs_no_quotes = name.isascii() and name not in _keywords(sample.connection)
    return name if needs_no_quotes else identifier(name)


@functools.lru_cache(maxsize=1)
def _keywords(connection: DuckDBPyConnection) -> set[str]:
    words = connection.execute("select keyword_name from duckdb_keywords()").fetchall()
    return {word for (word,) in words}


def _near_miss(sample: Sample, profile: Profile) -> str | None:
    for kind, noun in _NEAR_MISSES.items() if profile.fits and not profile.has_code else ():
        fit = (profile.fits or {})[kind]
        misfits = profile.count - fit["count"]
        if 0 < 5 * misfits <= profile.count:
            sequence, line = fit["misfit"]
            names = [d.name for d in sample.deliveries if d.sequence == sequence]
            first = f", the first at {names[0]}:{line}" if names else ""
            return (
                f"Would be {noun} but for {counted(misfits, 'value')}{first}. "
                "Give it that type to quarantine such records."
            )
    return None
