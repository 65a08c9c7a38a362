"""An alert, as data and as plain text."""

import hashlib
import json
from collections.abc import Iterator
from typing import Literal

from assay.contracts.consumers import Consumer
from assay.core.frozen import Frozen
from assay.core.wording import counted, printable, some_of
from assay.health.state import Cause, Sample

Kind = Literal[
    "held",
    "refused",
    "late",
    "overlap",
    "drift",
    "delivery_warning",
    "rejected",
    "unannounced",
    "warning",
    "sunset",
    "failed",
    "test",
]

_HEADLINES: dict[Kind, str] = {
    "failed": "the build failed, and nothing was published",
    "held": "a delivery is held",
    "refused": "a file is refused",
    "late": "deliveries are late",
    "overlap": "a delivery overlaps an earlier one",
    "drift": "a delivery is unlike those before it",
    "delivery_warning": "a delivery breaks a rule that warns",
    "unannounced": "fields are not in the contract",
    "warning": "records have warnings",
    "sunset": "a version in use is near its sunset",
    "test": "this is only a test",
}
_MOST_ITEMS_OF_A_KIND = 8


class Item(Frozen):
    kind: Kind
    text: str
    count: int = 1
    rule: str | None = None
    field: str | None = None
    samples: list[Sample] = []
    causes: list[Cause] = []


class Alert(Frozen):
    about: str
    """A feed; or `gold layer` or `test alert`, which no feed can be called."""
    contract_version: str | None = None
    owner: str | None = None
    count_rejected: int = 0
    items: list[Item]
    consumers: list[Consumer]
    next_step: str | None = None
    problems: dict[str, int]
    """What it tells of, as the log of sent alerts will have it."""

    @property
    def id(self) -> str:
        """The same if it has to be sent again."""
        said = json.dumps([self.about, self.problems], sort_keys=True)
        return hashlib.sha256(said.encode()).hexdigest()[:32]

    @property
    def subject(self) -> str:
        kinds = {item.kind for item in self.items}
        pieces = [text for kind, text in _HEADLINES.items() if kind in kinds]
        if self.count_rejected:
            pieces.insert(0, f"{counted(self.count_rejected, 'record')} rejected")
        return f"Assay, {self.about}: {'; '.join(pieces)}"

    @property
    def shown_items(self) -> list[Item]:
        kinds = dict.fromkeys(item.kind for item in self.items)
        groups = ([item for item in self.items if item.kind == kind] for kind in kinds)
        return [item for group in groups for item in group[:_MOST_ITEMS_OF_A_KIND]]

    @property
    def text(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        yield self.subject
        if self.contract_version:
            yield f"Contract version {self.contract_version}, owned by {self.owner}."
        yield ""
        for item in self.shown_items:
            yield f"- {item.text}."
            if item.samples:
                yield f"  Such as: {'; '.join(map(str, item.samples))}"
            yield from (f"  In all, {c.text}." for c in item.causes)
        if count := len(self.items) - len(self.shown_items):
            yield f"- And {count:,} more."
        yield ""
        for kind, label in (("exposure", "Consumers affected"), ("model", "Marts affected")):
            own = [
                str(c) if kind == "exposure" else c.name for c in self.consumers if c.kind == kind
            ]
            if own:
                yield f"{label}: {some_of(own, 12)}."
        if self.next_step:
            yield self.next_step
