"""`assay export`."""

from assay.contracts.review import read_contracts
from assay.exchange.extension import contents, extension_for
from assay.exchange.flattening import as_table
from assay.exchange.formats import FORMATS
from assay.exchange.sources import feed_draft, model_draft
from assay.exchange.tree import Losses
from assay.project import Project


def export_contract(project: Project, name: str, to: str) -> tuple[str, list[str]]:
    """The file's text, and lines that say what other tools will not see in it."""
    read_contracts(project)
    format_, losses = FORMATS[to], Losses()
    draft = feed_draft(project, name) or model_draft(project, name, losses)
    table = as_table(draft, format_.field_name)
    table.extension = extension_for(draft, format_.read_back(draft), format_.field_name)

    notes = []
    if kept := list(contents(table.extension)):
        notes.append(
            f"{format_.title} cannot say these, so only Assay reads them, in {format_.block}:"
        )
        notes += [f"  {line}" for line in kept]
    if lost := list(losses.lines()):
        notes += ["Not exported:", *(f"  {line}" for line in lost)]
    return format_.as_text(format_.write(table)), notes
