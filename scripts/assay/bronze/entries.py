"""The entries of bronze's log. Their fields are the stored format: see docs/bronze.md."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from assay.bronze.erasures import Erasure
from assay.core.frozen import Frozen

FORMAT_VERSION = 3

Kind = Literal["rows", "documents", "gone", "original", "messages", "erased"]


class Head(Frozen):
    """format.json. The log is never shorter than `commits`, so a lost last entry is noticed."""

    format_version: int
    commits: int


class StoredFile(Frozen):
    path: str
    size: int
    sha256: str
    kind: Kind
    feed: str
    last_sequence: int
    header: dict[str, str] = {}
    """For rows: each Parquet column and the header cell above it."""
    members: list[str] = []
    """For documents: the keys at their top level."""
    has_long_numbers: bool | None = None
    """For documents: whether a double would lose digits of any number. None if it is not known."""
    marked: list[str] | None = None
    """For rows: the columns that may have a comma, or a point with three characters after it. No
    other can hold a number with two readings. None if it is not known."""
    has_types: bool = False
    """For rows: whether they are from workbooks, and have `_typed`."""
    column_types: dict[str, str] = {}
    """For the rows of a table, which have `_loaded_at`: each column's type there."""


class Shape(Frozen):
    """The columns of a snapshot. See the macro `read_survey`."""

    table: str | None = None
    types: dict[str, str]
    filled: list[str] = []
    empty: list[str] = []


class PartFile(Frozen):
    """One file of a snapshot that is a folder."""

    path: str
    name: str
    checksum: str
    original: str | None = None


class Delivery(Frozen):
    feed: str
    sequence: int
    path: str
    """Under the landing folder."""
    name: str
    """Under the feed's folder."""
    ingested_at: datetime
    checksum: str
    size: int
    outcome: Literal["landed", "repeat", "refused"]
    reason: str | None = None
    repeat_of: int | None = None
    is_copy: bool = False
    """For a repeat: whether it is only a landed file that was moved, renamed or copied."""
    file_id: tuple[int, int] | None = None
    """The file's inode and the time of its last write, which a move keeps."""
    parts: list[PartFile] = []
    reader: str
    """The reader's revision and the contract's settings for it."""
    how_read: dict[str, object] = {}
    original: str | None = None
    extent: Literal["whole", "tail", "difference"] | None = None
    """What is stored: all records, those added to a known file, or a snapshot's changed rows."""
    file_sequence: int
    """The delivery that brought the start of this file. Its own sequence, unless a tail."""
    cut_line: int | None = None
    """For a tail: the line from which the file had been landed half-written."""
    spellings: dict[str, str] | None = None
    """For a snapshot: what its columns show of decimal marks and of the order of day and month.
    Empty if no cell depends on that, and None if it is not known."""
    shape: Shape | None = None
    loaded_at: datetime | None = None
    """These two are for a table: its columns, and when its loader last wrote a row."""
    rows_in_file: int = 0
    malformed_in_file: int = 0
    rows_delivered: int = 0
    rows_landed: int = 0
    rows_malformed: int = 0

    @property
    def files(self) -> "Sequence[Delivery | PartFile]":
        return self.parts or [self]

    @property
    def is_gap(self) -> bool:
        """Whether it is no delivery, but says that a topic does not go on from where it was."""
        return bool(self.how_read.get("is_gap"))


class Decision(Frozen):
    sequence: int
    action: Literal["release", "withdraw"]
    by: str
    at: datetime
    reason: str


class Dismissal(Frozen):
    """Rejected records of one delivery that no one will fix."""

    sequence: int
    lines: list[int]
    by: str
    at: datetime
    reason: str


class SentAlert(Frozen):
    """An alert that its receiver took."""

    to: str
    """An e-mail address, or the name of a webhook's variable."""
    about: str
    at: datetime
    problems: dict[str, int]
    """The size of each. Zero notes that it is over, so that its return is news."""


class Mark(Frozen):
    """Enough of a message to tell it from another at its offset."""

    offset: int
    sent_ms: int | None
    size: int


class Position(Frozen):
    """How far a feed has read a topic."""

    feed: str
    topic: str
    cluster: str | None
    offsets: dict[int, int]
    """For each partition, the next to read."""
    marks: dict[int, Mark] = {}
    """For each partition, the last message that landed."""
    waits_for: int | None = None
    """The entry that says the topic was made anew. Once it is decided on, this position is void."""


class WriterSchema(Frozen):
    id: str
    """The registry's number or GUID."""
    type: str
    texts: list[tuple[str, str]]
    """By name: the schemas that it references, and last itself."""


class Commit(Frozen):
    deliveries: list[Delivery] = []
    rereads: list[Delivery] = []
    """Each takes the place of the entry with its sequence, and of that one's stored records."""
    files: list[StoredFile] = []
    decisions: list[Decision] = []
    dismissals: list[Dismissal] = []
    accepted: list[int] = []
    """Deliveries that a build accepted. No later edit to a contract holds them."""
    alerts: list[SentAlert] = []
    positions: list[Position] = []
    schemas: list[WriterSchema] = []
    erasures: list[Erasure] = []
    replaced: dict[str, str | None] = {}
    """The files that an erasure removes, each with the one of `files` that takes its place."""
