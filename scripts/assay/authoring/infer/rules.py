"""Rules that typed samples suggest. Reads the table `records`: the well-formed ones, typed."""

from duckdb import DuckDBPyConnection

from assay.authoring.infer import names
from assay.authoring.infer.keys import suggest_key
from assay.authoring.infer.personal import personal_columns
from assay.authoring.infer.profile import Profile
from assay.contracts.drafts import Draft, DraftColumn
from assay.core.sql import identifier

_LEAST_ENUM_RECORDS = 20
_MOST_ENUM_VALUES = 10
_MOST_ENUM_LENGTH = 30


def suggest_rules(connection: DuckDBPyConnection, draft: Draft, profiles: list[Profile]) -> None:
    counts = ", ".join(f"count({identifier(column.name)})" for column in draft.columns)
    [(total, *given)] = connection.execute(f"select count(*), {counts} from records").fetchall()
    personal = personal_columns(connection, draft)
    for column, profile, count in zip(draft.columns, profiles, given, strict=True):
        is_text = column.data_type == "varchar"
        if total and count == total:
            column.rules = {"required": True} | column.rules
        if is_text and profile.all_are("email") and not profile.placeholders:
            column.rules |= {"format": "email", "pii": True}
        elif column.name in personal:
            column.rules["pii"] = True
        elif (
            is_text and count >= _LEAST_ENUM_RECORDS and (enum := _enum(connection, column, count))
        ):
            column.rules["enum"] = enum
    suggest_key(connection, draft, total)


def _enum(connection: DuckDBPyConnection, column: DraftColumn, count: int) -> list[str]:
    """A few short values that each recur, so that the samples have likely shown them all."""
    if names.FREE_TEXT.search(column.name) or column.name.endswith("_id") or column.notes:
        return []
    name = identifier(column.name)
    values = connection.execute(
        f"select {name}, count(*) from records where {name} is not null "
        f"group by all order by all limit {_MOST_ENUM_VALUES + 1}"
    ).fetchall()
    is_few = 2 <= len(values) <= min(_MOST_ENUM_VALUES, count // 5)
    is_label = all(
        n > 1 and len(text) <= _MOST_ENUM_LENGTH and text.isprintable() and text[:1].isalpha()
        for text, n in values
    )
    return [text for text, _ in values] if is_few and is_label else []
