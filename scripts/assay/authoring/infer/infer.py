"""Writes a draft contract for sample files, and its models."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assay.authoring.infer import placing
from assay.authoring.infer.columns import Sample, settle_columns
from assay.authoring.infer.fields import find_fields, has_no_header
from assay.authoring.infer.layout import propose_layout
from assay.authoring.infer.profile import profile_fields
from assay.authoring.infer.references import suggest_references
from assay.authoring.infer.rules import suggest_rules
from assay.authoring.new_feed import name_owner, new_contract_file, save_draft
from assay.bronze.entries import Delivery
from assay.bronze.names import part_stem
from assay.contracts.contract import Contract
from assay.contracts.drafts import Draft, DraftColumn
from assay.contracts.loader import encoding_error, read_contracts
from assay.contracts.releases import has_older_macros
from assay.core.errors import AssayError
from assay.core.names import column_names
from assay.core.project import Project
from assay.core.sql import identifier
from assay.core.wording import counted, printable
from assay.engines.engine import DuckEngine
from assay.engines.scratch.samples import Landed, land_samples, sample_arrivals
from assay.health.guesses import dots_guess
from assay.health.lone_dots import find_lone_dots
from assay.landing.arrivals import Arrival
from assay.landing.guesses import Guess, guesses
from assay.landing.readers.header import is_unnamed
from assay.schemas.flattening import source_of

Say = Callable[[str], None]


@dataclass(frozen=True)
class Request:
    feed: str
    samples: list[Path]
    format: dict[str, Any]
    """The keys that the user gave."""
    team: str | None
    email: str | None
    copy: bool


def infer_feed(project: Project, request: Request, say: Say) -> bool:
    """Returns whether every file could be read."""
    file = new_contract_file(project, request.feed)
    feeds = read_contracts(project)
    arrivals = sample_arrivals(request.samples)
    pattern = None if request.copy else placing.files_pattern(project, request.feed, arrivals)
    copies = placing.copies(project, request.feed, arrivals) if request.copy else {}

    draft = _first_draft(request, pattern)
    repeated = propose_layout(draft, arrivals)
    fields = _read_fields(draft, arrivals, "header" in request.format)
    deliveries, guessed = _complete(draft, fields, repeated, arrivals, project, feeds)
    del draft.keys["drift"]
    if not has_older_macros(project):
        draft.keys["drift"] = "warn"
        draft.notes["drift"] = ["The owner hears of a delivery that is unlike those before it."]

    save_draft(project, draft, file)
    placing.copy_samples(copies)

    say(f"Wrote {project.shown(file)} and its models.")
    for line in _summary(draft, deliveries, guessed):
        say(line)
    folder = project.shown(project.landing / request.feed)
    if request.copy:
        say(f"Copied {counted(len(copies), 'file')} to {folder}.")
    step = "run" if pattern or request.copy else f"put the files in {folder} and run"
    if project.landing_url:
        step = f"put the files under {request.feed}/ in the bucket of ASSAY_LANDING, and run"
    say(f"Read the contract, then {step} `dbt build`.")
    return all(delivery.outcome != "refused" for delivery in deliveries)


def _first_draft(request: Request, pattern: str | None) -> Draft:
    feed, format_ = request.feed, dict(request.format)
    if format_.get("delimiter") == "\\t":
        format_["delimiter"] = "\t"
    if not re.fullmatch("[\t -!#-~]", format_.get("delimiter", ",")):
        raise AssayError("--delimiter must be one ASCII character other than a quote, or \\t.")
    if error := encoding_error(format_.get("encoding")):
        raise AssayError(f"{error}.")
    notes = {"version": ["While this is 0.x, `assay check` only warns of changes."]}
    draft = Draft(feed, {"version": "0.1.0", "format": format_, "drift": "off"}, [], notes)
    name_owner(draft, request.team, request.email)
    if pattern not in {None, f"{feed}/**"}:
        draft.keys["files"] = pattern
    return draft


def _read_fields(draft: Draft, arrivals: list[Arrival], is_header_known: bool) -> list[str]:
    """A first reading, with no names to go by. Notes in `format` what it finds."""
    format_ = draft.keys["format"]
    with land_samples(draft.normalised(), arrivals, may_borrow=True) as landed:
        if not is_header_known and has_no_header(landed, f"bronze.{identifier(draft.feed)}"):
            format_["header"] = False
            format_.pop("header_rows", None)
            return _read_fields(draft, arrivals, is_header_known=True)
        fields = find_fields(landed, f"bronze.{identifier(draft.feed)}")
    if not fields or all(d.rows_in_file == d.malformed_in_file for d in landed.deliveries):
        raise AssayError("\n".join(_no_fields(landed.deliveries)))
    draft.keys["format"] = _how_read(landed.deliveries) | format_
    return fields


def _no_fields(deliveries: list[Delivery]) -> list[str]:
    refusals = [printable(_refusal(d)) for d in deliveries if d.outcome == "refused"]
    options = "With no contract yet, give a `format` key as an option, such as --encoding."
    hint = [options] if any("`format" in refusal for refusal in refusals) else []
    return ["The samples have no well-formed record to draft a contract from.", *refusals, *hint]


def _refusal(delivery: Delivery) -> str:
    return f"{delivery.path} cannot be read: {delivery.reason}."


def _how_read(deliveries: list[Delivery]) -> dict[str, object]:
    """What all text files agree on, where it is not the usual. An encoding is only ever guessed,
    and a setting would hide that."""
    found = {}
    for key, usual in (("delimiter", {",", "\t"}), ("quote", {None})):
        values = {d.how_read[key] for d in deliveries if key in d.how_read and d.rows_in_file}
        if len(values) == 1 and (value := values.pop()) not in usual:
            found[key] = value
    return found


def _complete(
    draft: Draft,
    fields: list[str],
    repeated: dict[int, str],
    arrivals: list[Arrival],
    project: Project,
    feeds: list[Contract],
) -> tuple[list[Delivery], list[Guess]]:
    """Reads the files as a build will, by the names found, and fills in the draft. The header's
    `repeated` names are told apart by their positions."""
    has_header = draft.keys["format"].get("header", True)
    positions = {field: int(field.split("_")[1]) for field in fields if is_unnamed(field)}
    if has_header:
        positions = {field: at for field, at in positions.items() if at in repeated}
    titles = [f"{repeated[positions[f]]} " if has_header and f in positions else f for f in fields]
    for field, name in zip(fields, column_names(titles), strict=True):
        source = positions.get(field, field)
        draft.columns.append(
            DraftColumn(name, "varchar", {} if source == name else {"from": source})
        )
    contract = draft.normalised()
    with land_samples(contract, arrivals, may_borrow=True) as landed:
        profiles = profile_fields(landed.connection, contract, landed.runner.fields_sql(contract))
        kept = [
            (column, profiles[field])
            for column, field in zip(draft.columns, fields, strict=True)
            if not is_unnamed(field)
            or field in positions
            or profiles[field].count
            or profiles[field].placeholders
        ] or [(draft.columns[0], profiles[fields[0]])]
        draft.columns = [column for column, _ in kept]
        sample = Sample(landed.connection, landed.runner, landed.deliveries)
        typed = settle_columns(sample, draft, [profile for _, profile in kept])
        suggest_rules(landed.connection, draft, [profile for _, profile in kept])
        parents = [one for one in feeds if len(one.key) == 1 or not has_older_macros(project)]
        suggest_references(landed.connection, project, draft, typed, parents)
        guessed = _note_guesses(draft, typed, landed)
        _explain(draft, landed, guessed)
    return landed.deliveries, guessed


def _note_guesses(draft: Draft, contract: Contract, landed: Landed) -> list[Guess]:
    """As comments, so that the build goes on showing each until someone settles it."""
    dots = find_lone_dots(DuckEngine(landed.connection), landed.bronze, contract)
    for column in (column for column in draft.columns if column.name in dots.columns):
        column.notes.append("Its dot is guessed to be a decimal point. See `format.decimal`.")
    int96 = [d.how_read.get("int96") for d in landed.deliveries]
    for column in (column for column in draft.columns if column.data_type == "timestamp"):
        if any(
            isinstance(one, list) and column.rules.get("from", column.name) in one for one in int96
        ):
            column.notes.append("If Spark wrote this INT96, it is in UTC: make it a timestamptz.")
    return [*guesses(landed.deliveries, contract.format), *dots_guess(dots)]


def _explain(draft: Draft, landed: Landed, guessed: list[Guess]) -> None:
    draft.notes[""] = [
        f"Drafted by `assay infer` from {_extent(landed.deliveries)}. It describes those samples, "
        "so loosen any `required` or `enum` that held by chance, and mark what else is `pii`."
    ]
    format_ = draft.keys.pop("format")
    notes = draft.notes.pop("format", [])
    if format_:
        draft.keys["format"] = format_
        notes.insert(0, "How the samples are written.")
    if format_.get("header") is False:
        notes.append("They have no header, so rename the columns.")
    if notes := [*notes, *map(str, guessed)]:
        draft.notes["format"] = notes


def _extent(deliveries: list[Delivery]) -> str:
    read = [delivery for delivery in deliveries if delivery.outcome == "landed"]
    records = sum(delivery.rows_in_file - delivery.malformed_in_file for delivery in read)
    return f"{counted(records, 'record')} in {counted(len(read), 'file')}"


def _summary(draft: Draft, deliveries: list[Delivery], guessed: list[Guess]) -> list[str]:
    key = f"the key {' and '.join(draft.keys['key'])}" if "key" in draft.keys else "no key"
    lines = [
        f"It has {counted(len(draft.columns), 'column')} and {key}, from {_extent(deliveries)}."
    ]
    lines += [f"  {column.name}: {note}" for column in draft.columns for note in column.notes]
    lines += draft.notes["key"] if "key" in draft.keys else []
    lines += draft.notes.get("references", [])
    if format_ := draft.keys.get("format"):
        lines.append(f"Its format is {json.dumps(format_, ensure_ascii=False)}.")
        if format_.get("header") is False:
            lines.append("If the first row is a header, delete the contract and add --header.")
    lines += map(str, guessed)
    if len(draft.columns) == 1 and any("delimiter" in d.how_read for d in deliveries):
        lines.append("If the files have more columns, delete the contract and add --delimiter.")
    if any(n > 1 for stem, n in Counter(part_stem(d.name) for d in deliveries).items() if stem):
        lines.append(
            "The files are named like parts. If each folder is the whole table, set "
            "`delivery: snapshot` and `snapshot_by: folder`."
        )
    fields = set(map(source_of, draft.columns))
    if {"op", "source.connector"} <= fields or {"__op", "__deleted"} & fields:
        lines.append("For Debezium events, set `delivery: cdc` and declare the row's own columns.")
    landed = [delivery for delivery in deliveries if delivery.outcome == "landed"]
    if count_totals := sum(int(str(d.how_read.get("total_rows", 0))) for d in landed):
        lines.append(f"Left out {counted(count_totals, 'total')}, by the rule `total_row`.")
    if count := sum(d.malformed_in_file for d in landed) - count_totals:
        lines.append(f"Left out {counted(count, 'malformed line')}, which `assay validate` lists.")
    return lines + [_refusal(delivery) for delivery in deliveries if delivery.outcome == "refused"]
