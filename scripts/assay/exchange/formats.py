"""The formats, each as a way to read and to write a contract."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assay.compare.documents import as_indented_json, exact
from assay.contracts.drafts import Draft
from assay.exchange.avro import avro_name, read_avro, write_avro
from assay.exchange.flattening import as_draft, as_table
from assay.exchange.json_schema_in import read_json_schema
from assay.exchange.json_schema_out import write_json_schema
from assay.exchange.odcs_in import read_odcs
from assay.exchange.odcs_out import as_yaml, write_odcs
from assay.exchange.tree import Losses, Table


@dataclass(frozen=True)
class Format:
    title: str
    read: Callable[[Path, Any, str | None, Losses], Table]
    write: Callable[[Table], Any]
    as_text: Callable[[Any], str]
    block: str
    """Where it keeps what it cannot say."""
    field_name: Callable[[str], str] = str
    feed_key: str | None = None
    """The one that it has a word for, so that leaving it out says something too."""

    def read_back(self, draft: Draft) -> Draft:
        """What the format's own keywords can say of a contract."""
        document = exact(self.write(as_table(draft, self.field_name)))
        return as_draft(self.read(Path(draft.feed), document, None, Losses()), draft.feed, Losses())


FORMATS = {
    "jsonschema": Format(
        "JSON Schema",
        read_json_schema,
        write_json_schema,
        as_indented_json,
        "`x-assay`",
        feed_key="unknown_fields",
    ),
    "odcs": Format(
        "ODCS", read_odcs, write_odcs, as_yaml, "the custom property `assay`", feed_key="key"
    ),
    "avro": Format("Avro", read_avro, write_avro, as_indented_json, "`assay`", avro_name),
}
