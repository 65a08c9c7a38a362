"""What a build leaves for `assay status` and `assay report`, which cannot open a database that the
next build may be writing. It holds no value that the `pii` rule keeps out of output."""

from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal

from pydantic import ValidationError, model_validator

from assay.contracts import release_0_3
from assay.contracts.consumers import Consumer
from assay.contracts.contract import Contract
from assay.core import disk
from assay.core.frozen import Frozen
from assay.core.project import Project
from assay.landing.guesses import Guess
from assay.landing.troubles import Trouble

FATES = ("current", "superseded", "duplicate", "deleted", "quarantined", "withdrawn")


class Sample(Frozen):
    delivery: str
    line: int
    value: str | None

    def __str__(self) -> str:
        return f"{self.delivery}:{self.line}" + ("" if self.value is None else f' "{self.value}"')


class Cause(Frozen):
    """Why some orphans have no parent."""

    count: int
    text: str


class Reason(Frozen):
    """A rule that records break, and have not fixed."""

    rule: str
    field: str | None
    is_warning: bool
    message: str
    count: int
    samples: list[Sample]
    causes: list[Cause] = []

    def __str__(self) -> str:
        return f"{self.field} {self.message}" if self.field else self.message


class BlockedDelivery(Frozen):
    """A delivery that is held or refused."""

    sequence: int
    delivery: str
    status: str
    reason: str
    sequences: list[int] = []
    """For a command to name, where the name has come to mean another delivery."""
    is_tail: bool = False

    @property
    def names_columns(self) -> bool:
        """Whether it is held for its shape. The reason then has the lines that settle it."""
        return self.reason.startswith("the column ") or "are invalid: the column " in self.reason


class Oddity(Frozen):
    """What is wrong with an accepted delivery as a whole, and no one has looked into."""

    sequence: int
    delivery: str
    kind: Literal["drift", "warnings", "rejects", "overlap"]
    text: str
    """A sentence that names the delivery, without its full stop."""
    step: str | None = None
    sequences: list[int] = []
    is_tail: bool = False
    """These two are as those of a `BlockedDelivery`."""


class Reading(Frozen):
    """One measure of one delivery."""

    delivery: str
    value: float
    low: float | None
    high: float | None
    is_drift: bool


class Trace(Frozen):
    """The recent history of a measure that drifts."""

    field: str | None
    measure: str
    label: str | None
    readings: list[Reading]


class Missed(Frozen):
    """Rows in silver that a connector's new snapshot has not read."""

    count: int
    delivery: str


class Ties(Frozen):
    """The rows of silver that won over another of their delivery by their place alone."""

    count: int
    first: Sample


class Point(Frozen):
    """One delivery, or several in a row."""

    first: str
    last: str
    arrived_at: datetime
    count_deliveries: int
    count_records: int
    count_rejected: int


class VersionUse(Frozen):
    version: str
    sunset: date | None
    count_records: int
    last_at: datetime | None
    is_in_use: bool
    """Whether the last delivery, or one of the last week, had it."""


class KeyChange(Frozen):
    added: int
    changed: int
    deleted: int


class Change(Frozen):
    """What one build did."""

    landed: int
    quarantined: int
    """Of those that landed."""
    newly_rejected: int
    recovered: int
    keys: KeyChange | None = None
    """Of a snapshot feed with a key, if a snapshot was accepted."""


class DotsGuess(Frozen):
    """Where a dot was taken for a decimal point with no evidence, and how far that is known."""

    deliveries: list[str] = []
    columns: list[str] = []
    has_comma: bool = False
    basis: str = ""
    last_sequence: int = 0


class FeedHealth(Frozen):
    contract: Contract
    measured_at: datetime
    last_sequence: int = 0
    last_delivery_at: datetime | None = None
    fates: dict[str, int] = dict.fromkeys(FATES, 0)
    count_unresolved: int = 0
    count_warned: int = 0
    change: Change
    reasons: list[Reason] = []
    """The commonest."""
    count_reasons: int = 0
    blocked: list[BlockedDelivery]
    """The newest."""
    count_blocked: int
    remark: str | None = None
    """On the newest accepted delivery."""
    guesses: list[Guess] = []
    dots: DotsGuess = DotsGuess()
    troubles: list[Trouble] = []
    oddities: list[Oddity] = []
    """The newest."""
    count_oddities: int = 0
    to_compare: list[int] | None = None
    """The deliveries that are held or overlap others. The rest were compared and found sound."""
    traces: list[Trace] = []
    count_rejected: int = 0
    """The unresolved records that have a violation of their own, and are no totals."""
    ties: Ties | None = None
    missed: Missed | None = None
    loose_references: list[str] = []
    bypassed_by: list[str] = []
    """The models that read its table, and so get rows that were never judged."""
    series: list[Point]
    versions: list[VersionUse] = []
    consumers: list[Consumer]

    @model_validator(mode="before")
    @classmethod
    def _from_0_3(cls, stored: dict[str, Any]) -> dict[str, Any]:
        if "described" not in stored:
            return stored
        return stored | {
            "contract": release_0_3.contract_from(stored["described"]),
            "blocked": stored["waiting"],
            "count_blocked": stored["count_waiting"],
        }

    @property
    def name(self) -> str:
        return self.contract.feed

    @property
    def unresolved_percent(self) -> float:
        return (
            100 * self.count_unresolved / (sum(self.fates.values()) - self.fates["withdrawn"] or 1)
        )

    def is_late(self, now: datetime) -> bool:
        minutes, last = self.contract.late_after_minutes, self.last_delivery_at
        return minutes is not None and (last is None or now - last > timedelta(minutes=minutes))


class Failure(Frozen):
    """A model or a test that failed, and has not passed since."""

    id: str
    text: str
    selector: str
    next_step: str | None = None
    is_hold: bool = False
    """Whether it is the model of a table that is held, which has a notice of its own."""


class Emptied(Frozen):
    at: datetime
    count_before: int


class MartHealth(Frozen):
    name: str
    count_rows: int
    owner: str
    sunset: date | None
    exposures: list[Consumer]
    emptied: Emptied | None = None


class Unsent(Frozen):
    about: str
    to: str
    cause: str


class Health(Frozen):
    started_at: datetime | None = None
    """Set while a build has not ended."""
    built_at: datetime | None = None
    error: str | None = None
    """What stopped the last build outside its models and tests."""
    failures: list[Failure] = []
    withheld: str | None = None
    """Why the last build did not publish."""
    published_at: datetime | None = None
    published_on: str = "duckdb"
    marts: list[MartHealth] = []
    doubts: list[str] = []
    """On the incremental models that were published unchecked."""
    feeds: list[FeedHealth] = []
    unsent: list[Unsent] = []
    alert_note: str | None = None


def load_health(project: Project) -> Health:
    """One that another release wrote may not be readable. The next build writes it again."""
    try:
        return Health.model_validate_json((project.scratch / "health.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return Health()


def save_health(project: Project, health: Health) -> None:
    disk.write_atomically(project.scratch / "health.json", health.model_dump_json().encode())


def published_at(project: Project, health: Health) -> datetime | None:
    """None if there is no published gold. Only DuckDB's is a file that can be looked for."""
    if health.published_on != "duckdb":
        return health.published_at
    if not project.gold_database.is_file():
        return None
    return health.published_at or datetime.fromtimestamp(project.gold_database.stat().st_mtime, UTC)
