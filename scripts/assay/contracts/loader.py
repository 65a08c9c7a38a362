"""Reads a project's contracts, and turns all that is wrong with them into one error, with lines."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import duckdb
import yaml

from assay.contracts import macros, releases, yaml_files
from assay.contracts.contract import Contract
from assay.contracts.errors import ContractError, LocatedError, Place, Probe
from assay.contracts.seeds import project_seeds
from assay.contracts.source_tables import SourceTable
from assay.contracts.yaml_errors import contract_node, yaml_errors
from assay.contracts.yaml_files import WrittenTable, child
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.core.wording import some_of


def read_contracts(project: Project) -> list[Contract]:
    """For commands that run outside dbt."""
    releases.require_supported(project)
    review = macros.review_contracts(yaml_files.contract_tables(project), project_seeds(project))
    refuse(errors_in(project, review))
    return review.contracts


def read_with_parents(project: Project, feed: str) -> list[Contract]:
    """One feed's contract and those that it rests on, which is quicker than all."""
    releases.require_supported(project)
    tables = {table["feed"]: table for table in yaml_files.contract_tables(project)}
    needed = {feed} & tables.keys()
    # Any word of a contract may be a parent's name. One too many only costs time.
    while more := {w for n in needed for w in _words(tables[n])} & tables.keys() - needed:
        needed |= more
    if not needed:
        return read_contracts(project)
    review = macros.review_contracts([tables[n] for n in sorted(needed)], project_seeds(project))
    refuse(errors_in(project, review))
    return review.contracts


def _words(table: SourceTable) -> list[str]:
    return re.findall(r"\w+", str([table["meta"], [column["meta"] for column in table["columns"]]]))


def read_alone(file: Path, feed: str | None) -> Contract:
    """From a dbt source file in no project. What it references is not looked for."""
    folder = file.absolute().parent
    written = [
        replace(one, file=str(file))
        for one in yaml_files.written_tables(Project(folder, folder, folder), file.absolute())
        if "contract" in yaml_files.as_source_table(one)["meta"]
    ]
    chosen = [one for one in written if feed in {None, one.name}]
    if len(chosen) != 1:
        names = some_of([one.name for one in written], 20)
        raise AssayError(
            f"{file} has the feeds {names}. Name one of them."
            if written
            else f"No table in {file} has a `config.meta.contract`."
        )
    table = yaml_files.rendered(yaml_files.as_source_table(chosen[0]), {}, str(file))
    table["source_kind"] = macros.source_kind(table, lands_files=True)
    errors = macros.table_errors(table)
    contracts = [] if errors else [macros.normalise_contract(table)]
    errors += [*_failed_probes(_probes_of(contracts)), *_unknown_encodings(contracts)]
    refuse(_located(chosen, errors))
    return contracts[0]


def contract_named(contracts: Sequence[Contract], feed: str) -> Contract:
    by_name = {contract.feed: contract for contract in contracts}
    if feed not in by_name:
        known = (
            f"The feeds are: {some_of(list(by_name), 20)}" if by_name else "The project has none"
        )
        raise AssayError(f'There is no feed "{feed}". {known}.')
    return by_name[feed]


def errors_in(
    project: Project | None, review: macros.Review, probes: Sequence[Probe] | None = None
) -> list[LocatedError]:
    """The review's errors, with those that only the engine or the files can show. A manifest alone
    has no project. A build passes the `probes` of the project's own macros."""
    contracts = review.contracts
    errors = [
        *review.errors,
        *_failed_probes(_probes_of(contracts) if probes is None else probes),
        *_unknown_encodings(contracts),
    ]
    if project is None:
        return [LocatedError(error.file, 1, error.text, error.feed) for error in errors]
    errors += _unknown_seed_columns(project, contracts)
    names = {(c.file, c.feed) for c in contracts} | {(e.file, e.feed) for e in errors}
    tables = _written_tables(project, names)
    too_new = releases.keys_needing_upgrade(project, map(yaml_files.as_source_table, tables))
    replaced = [(error.feed, error.at) for error in too_new]
    errors = [error for error in errors if (error.feed, error.at) not in replaced] + too_new
    return _located(tables, errors)


def errors_of_tables(tables: Sequence[SourceTable], seeds: Sequence[str]) -> list[ContractError]:
    """Of contracts that need not be in any file."""
    review = macros.review_contracts(tables, seeds)
    return [*review.errors, *_failed_probes(_probes_of(review.contracts))]


def refuse(errors: Sequence[LocatedError]) -> None:
    if errors:
        count = "an error" if len(errors) == 1 else f"{len(errors)} errors"
        lines = [f"{error.file}:{error.line}: {error.text}" for error in errors]
        raise AssayError("\n".join([f"The contracts have {count}:", *lines]))


def _written_tables(project: Project, names: set[tuple[str, str]]) -> list[WrittenTable]:
    """Reads only the files of these (file, feed) pairs. Others may need what only dbt knows."""
    return [
        table
        for file in {file for file, _ in names if (project.root / file).is_file()}
        for table in yaml_files.written_tables(project, project.root / file)
        if (file, table.name) in names
    ]


def _located(tables: Sequence[WrittenTable], errors: Sequence[ContractError]) -> list[LocatedError]:
    nodes = {(table.file, table.name): table.node for table in tables}
    found = {
        LocatedError(e.file, line_in_contract(nodes.get((e.file, e.feed)), e.at), e.text, e.feed)
        for e in errors
    } | {
        LocatedError(table.file, node.start_mark.line + 1, message, table.name)
        for table in tables
        for node, message in yaml_errors(table)
    }
    return sorted(found)


def _probes_of(contracts: Sequence[Contract]) -> list[Probe]:
    return [probe for contract in contracts for probe in macros.contract_probes(contract)]


def _failed_probes(probes: Sequence[Probe]) -> Iterator[ContractError]:
    """One error for each cause: an earlier version fails the same way on what it inherits."""
    seen = set()
    for probe in probes:
        cause = _cause_of_failure(probe.sql)
        if cause and (identity := (probe.feed, *probe.at[-2:], cause)) not in seen:
            seen.add(identity)
            yield macros.contract_error(probe, f"cannot be run by DuckDB: {cause}")


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"autoinstall_known_extensions": False})


@lru_cache(1024)
def _cause_of_failure(sql: str) -> str | None:
    try:
        with _database().cursor() as connection:
            connection.execute(sql).fetchall()
    except duckdb.Error as error:
        paragraph = str(error).split("\n\n")[0].split("\n\tCandidate functions")[0]
        return " ".join(paragraph.split(": ", 1)[-1].split()).rstrip(".!")
    return None


def encoding_error(encoding: str | None) -> str | None:
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)
    except LookupError:
        return f'"{encoding}" is not a known encoding. Use one such as windows-1252'
    return None


def _error_at(contract: Contract, at: list[object], message: str) -> ContractError:
    return macros.contract_error(Place(feed=contract.feed, file=contract.file, at=at), message)


def _unknown_encodings(contracts: Sequence[Contract]) -> Iterator[ContractError]:
    for contract in contracts:
        if message := encoding_error(contract.format.encoding):
            yield _error_at(contract, ["format", "encoding"], message)


def _unknown_seed_columns(
    project: Project, contracts: Sequence[Contract]
) -> Iterator[ContractError]:
    seeds, feeds = project_seeds(project), {contract.feed for contract in contracts}
    for contract in contracts:
        for reference in contract.all_references:
            if (parent := reference.parent) in feeds or parent not in seeds:
                continue
            with seeds[parent].file.open(encoding="utf-8-sig", errors="replace") as file:
                names = [cell.strip('" \r\n') for cell in re.split("[,;|\t]", file.readline())]
            for name in reference.parent_columns:
                if name.lower() not in map(str.lower, names):
                    yield _error_at(
                        contract,
                        list(reference.at),
                        f'names "{name}", which is not a column of the seed {parent}. '
                        f'The nearest is "{macros.nearest(name, names)}"',
                    )


def line_in_contract(table: yaml.Node | None, at: list[object]) -> int:
    """The line of the key at a path, or of the nearest thing around it that is written."""
    if table is None:
        return 1
    owner, steps = table, at
    if at[:1] == ["columns"] and len(at) > 1:
        owner, steps = child(child(owner, "columns"), at[1]) or owner, at[2:]
    config = child(owner, "config")
    homes = [contract_node(owner), owner, config, child(config, "meta")]
    node = next((home for home in homes if steps and child(home, steps[0])), None)
    mark = owner.start_mark
    for step in steps:
        if isinstance(node, yaml.MappingNode):
            mark = next((key.start_mark for key, _ in node.value if key.value == str(step)), mark)
        node = child(node, step)
    return int(mark.line) + 1
