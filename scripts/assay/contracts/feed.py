"""What Python is told of a contract. The macros work it out; see `landing_settings`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Field(Frozen):
    name: str
    is_column: bool
    """False when only an expression reads it."""


class Feed(Frozen):
    name: str
    file: str
    files: str
    delivery: Literal["changes", "snapshot", "cdc"]
    ordered_names: bool
    has_key: bool
    name_is_data: bool
    """Whether an expression makes a column from the file's name."""
    name_is_in_key: bool
    has_latest_by: bool
    encoding: str | None
    delimiter: str | None
    header: bool
    sheet: str | None = None
    fields: dict[str, Field]
    """The producer's fields that the contract reads, by their column in `bronze.<feed>`."""
    references: dict[str, tuple[str, str]]
    """For each column that has one: the feed or seed, and its column."""


class Owner(Frozen):
    name: str
    emails: list[str] = []
    webhook_env: str | None = None

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.name, *self.emails]))


class Described(Frozen):
    """A feed for people to read about; see `describe_feed`."""

    contract: dict[str, Any]
    description: str
    comments: dict[str, str]
    late_after_minutes: int | None

    @property
    def name(self) -> str:
        return str(self.contract["feed"])

    @property
    def owner(self) -> Owner:
        given = self.contract["owner"]
        emails = [given["email"]] if "email" in given else []
        return Owner(name=given["team"], emails=emails, webhook_env=given.get("webhook_env"))


class Place(Frozen):
    """A key in a contract. `at` starts at the contract, or at ["columns", name]."""

    feed: str
    file: str
    at: list[object]


class Problem(Place):
    text: str


class Probe(Place):
    sql: str
    """A query that fails if the key is wrong."""
