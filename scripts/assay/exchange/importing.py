"""`assay import`, and its check that a contract still says what its master file does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from assay.compare.documents import plain, read_document
from assay.contracts.drafts import Draft, name_owner, new_contract_file, save_draft
from assay.contracts.feed import Problem
from assay.contracts.review import contract_named, problems_of, read_contracts
from assay.contracts.yaml_files import contract_tables, seed_files
from assay.errors import AssayError
from assay.exchange import extension
from assay.exchange.flattening import as_draft
from assay.exchange.formats import FORMATS, Format
from assay.exchange.sources import feed_draft
from assay.exchange.tree import Losses
from assay.gate.diff import schema_kind
from assay.gate.labels import shown
from assay.project import Project
from assay.wording import counted

Say = Callable[[str], None]
_NOT_DRIFT = {"name", "from", "description", "owner"}
_MAY_BE_ADDED = {"pii", "references"}


@dataclass(frozen=True)
class Request:
    file: Path
    feed: str
    table: str | None
    schema: str | None
    team: str | None
    email: str | None


def import_feed(project: Project, request: Request, say: Say) -> None:
    file, losses = request.file, Losses()
    target = new_contract_file(project, request.feed, is_table=bool(request.schema))
    read_contracts(project)
    draft, _ = _imported(project, request, losses)
    lost = list(losses.lines())
    draft.notes[""] = [f"Imported from {file.name}." + " Not carried over:" * bool(lost)]
    draft.notes[""] += [f"- {line}" for line in lost]
    save_draft(project, draft, target)
    columns = counted(len(draft.columns), "column")
    say(f"Wrote {project.shown(target)}, with {columns}, and its models.")
    for line in ["Not carried over:", *(f"  {line}" for line in lost)] if lost else []:
        say(line)


def check_drift(project: Project, request: Request, say: Say) -> bool:
    file, feed = request.file, request.feed
    contract = contract_named(read_contracts(project), feed)
    master, format_ = _imported(project, request, Losses())
    own = feed_draft(project, feed)
    assert own
    differences = list(_drift(master, own, format_))
    for line in differences:
        say(f"{contract['file']}: {line}")
    verdict = "has drifted from" if differences else "agrees with"
    say(f"{feed} {verdict} {file}.")
    return not differences


def _imported(project: Project, request: Request, losses: Losses) -> tuple[Draft, Format]:
    file, feed = request.file, request.feed
    document = read_document(file)
    kind = schema_kind(file, document) or "JSON Schema"
    [format_] = (one for one in FORMATS.values() if one.title == kind)
    try:
        read = format_.read(file, document, request.table or feed, losses)
    except RecursionError:
        raise AssayError(f"{file} is nested too deeply.") from None

    def finished(draft: Draft, losses: Losses) -> Draft:
        draft = replace(
            draft, keys={"version": "1.0.0"} | draft.keys, notes={}, schema=request.schema
        )
        if "version" not in {*said.keys, *block.get("contract", {})}:
            draft.notes["version"] = ["The file states none."]
        name_owner(draft, request.team, request.email)
        return _without_mistakes(project, draft, file, losses)

    said, block = as_draft(read, feed, losses), plain(read.extension or {})
    try:
        if block:
            implied = format_.read_back(finished(extension.extended(said, block), Losses()))
            block, overruled = extension.without_overruled(block, said, implied)
            for what in overruled:
                losses.add(f"{what} in {format_.block}, which the rest of the file contradicts")
        return finished(extension.extended(said, block), losses), format_
    except (KeyError, TypeError, AttributeError):
        raise AssayError(
            f"{file}: {format_.block} is not as `assay export` wrote it. Mend or remove it."
        ) from None


def _without_mistakes(project: Project, draft: Draft, file: Path, losses: Losses) -> Draft:
    """Drops, and lists, each key that a contract of this project cannot have."""
    others = [table for table in contract_tables(project) if table["feed"] != draft.feed]
    seeds = list(seed_files(project))
    while problems := problems_of([*others, draft.as_table()], seeds):
        if not sum(_drop(draft, problem, losses) for problem in problems):
            raise AssayError(f"{file} cannot be a contract. {problems[0].text}")
    return draft


def _drop(draft: Draft, problem: Problem, losses: Losses) -> bool:
    at = list(map(str, problem.at))
    if problem.feed != draft.feed or not at or at[0] in {"version", "owner"}:
        return False
    if at[0] == "columns":
        [rules, *_] = (column.rules for column in draft.columns if column.name == at[1])
        is_dropped = len(at) > 2 and rules.pop(at[2], None) is not None
    else:
        is_dropped = draft.keys.pop(at[0], None) is not None
    if is_dropped:
        losses.add(problem.text.removeprefix(f"{draft.feed}.").rstrip("."))
    return is_dropped


def _drift(master: Draft, own: Draft, format_: Format) -> Iterator[str]:
    """All that the format can say must be equal, and so must whatever else the file does say. The
    contract may add what the format has no word for, and name its columns as it likes."""
    said, meant = map(format_.read_back, (master, own))
    stated = {key: v for key, v in master.keys.items() if key not in master.notes}
    checks = stated.pop("checks", {})
    stated |= (
        {"unknown_fields": said.keys.get("unknown_fields", "quarantine")}
        if format_.is_closable
        else {}
    )
    given = {"unknown_fields": "quarantine"} | own.keys
    yield from _differences("", stated, {key: given.get(key) for key in stated})
    yield from _differences(
        "checks.", checks, {n: own.keys.get("checks", {}).get(n) for n in checks}
    )
    if said.freshness and said.freshness != meant.freshness:
        yield _difference("freshness", said.freshness, meant.freshness)

    theirs, ours = extension.by_source(said), extension.by_source(meant)
    yield from (
        f"{field} is in the file, and not in the contract." for field in theirs if field not in ours
    )
    yield from (
        f"{field} is in the contract, and not in the file." for field in ours if field not in theirs
    )
    full = [extension.by_source(draft) for draft in (master, own)]
    for field in sorted(theirs.keys() & ours.keys()):
        was, now = (extension.spec_of(columns[field]) for columns in (theirs, ours))
        if all(field in columns for columns in full):
            wanted, given = (extension.spec_of(columns[field]) for columns in full)
            unsaid = wanted.keys() - was.keys()
            was, now = was | {k: wanted[k] for k in unsaid}, now | {k: given.get(k) for k in unsaid}
        yield from _differences(f"{field}.", was, now)


def _differences(prefix: str, said: extension.Spec, meant: extension.Spec) -> Iterator[str]:
    said, meant = (
        {k: sorted(v, key=str) if k == "enum" and v else v for k, v in one.items()}
        for one in (said, meant)
    )
    for key in extension.difference(said, meant):
        if key not in _NOT_DRIFT and (key in said or key not in _MAY_BE_ADDED):
            yield _difference(prefix + key, said.get(key), meant.get(key))


def _difference(what: str, said: object, meant: object) -> str:
    theirs, ours = (
        "not stated" if value is None else f"`{shown(value)}`" for value in (said, meant)
    )
    return f"{what} is {theirs} in the file, and {ours} in the contract."
