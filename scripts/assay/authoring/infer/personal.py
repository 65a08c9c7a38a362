"""Whether a column is personal: by its values, its name, and what the feed is about."""

import re

from duckdb import DuckDBPyConnection

from assay.authoring.infer.names import any_of
from assay.contracts.drafts import Draft, DraftColumn
from assay.core.names import snake_case
from assay.core.sql import identifier, literal

_PEOPLE = (
    "person people customer client contact user employee staff member patient student player "
    "manager driver guest passenger subscriber author owner buyer recipient applicant donor lead"
)
_THINGS = (
    "team club franchise store shop branch park venue school company supplier vendor product "
    "warehouse office hotel station airport country city repo repository"
)
_PERSON, _THING = (
    any_of(*(f"{noun}(?:e?s)?" for noun in nouns.split()), *more)
    for nouns, more in ((_PEOPLE, []), (_THINGS, ["companies countries cities repositories"]))
)
_OF_A_PERSON = re.compile(
    any_of(
        "ssn passport birth birthday birthdate birthyear dob born death_(?:date|day|year)",
        "surname forename firstname lastname username password",
    ).pattern
    + "|(?:^|_)(?:(?:first|last|given|family|middle|maiden)_name|name_(?:first|last|given))$"
)
_WAY_TO_REACH = any_of("email e_mail phone telephone tel mobile iban address street ip full_?name")
_NAME = re.compile("(?:^|_)(?:name|nickname)$")
_ABOUT_IT = re.compile(
    "_(?:type|kind|status|count|rate|verified|opt_in|provider|format|total|share)$|subscri"
)
_PERSONAL_VALUE = "|".join(
    [
        r"[^@\s]+@[^@\s]+[.][A-Za-z]{2,}",
        r"[0-9]{3}-[0-9]{2}-[0-9]{4}",  # A US social security number
        r"[+][1-9][0-9 ().-]{8,17}[0-9]|[(][0-9]{3}[)] ?[0-9]{3}-[0-9]{4}",  # A phone number
        r"[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4})(?: ?[0-9]{4}){2,5}(?: ?[A-Z0-9]{1,4})?",  # An IBAN
    ]
)


def personal_columns(connection: DuckDBPyConnection, draft: Draft) -> set[str]:
    """Reads the table `records`."""
    named = {column.name for column in draft.columns if _has_personal_name(draft, column)}
    texts = [column.name for column in draft.columns if column.data_type == "varchar"]
    if not texts:
        return named
    cells = ", ".join(f"{{'name': {literal(name)}, 'text': {identifier(name)}}}" for name in texts)
    found = connection.execute(f"""
        select name from (select unnest([{cells}], recursive := true) from records)
        group by name
        having avg(cast(regexp_full_match(text, {literal(_PERSONAL_VALUE)}) as int)) >= 0.5
    """).fetchall()
    return named | {name for (name,) in found}


def _has_personal_name(draft: Draft, column: DraftColumn) -> bool:
    name, feed = snake_case(column.name), snake_case(draft.feed)
    if column.data_type == "boolean" or _ABOUT_IT.search(name):
        return False
    if _OF_A_PERSON.search(name):
        return True
    subject = name if _PERSON.search(name) or _THING.search(name) else feed
    is_of_person = _last(_PERSON, subject) > _last(_THING, subject)
    if _WAY_TO_REACH.search(name):
        return is_of_person or not _THING.search(subject)
    if subject == feed and not _THING.search(feed):
        is_of_person |= any(_OF_A_PERSON.search(other.name) for other in draft.columns)
    is_own_name = subject == name or name in {"name", "nickname", "display_name"}
    return is_of_person and is_own_name and bool(_NAME.search(name))


def _last(nouns: re.Pattern[str], name: str) -> int:
    """In `team_players` the last noun says what a row is."""
    return max((at for at, word in enumerate(name.split("_")) if nouns.search(word)), default=-1)
