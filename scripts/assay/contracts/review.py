"""Turns everything that is wrong with a project's contracts into one error, with lines."""

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
import yaml

from assay.contracts import yaml_files
from assay.contracts.feed import Feed, Place, Probe, Problem
from assay.contracts.macros import bundled_macros
from assay.contracts.yaml_files import WrittenTable, child
from assay.contracts.yaml_mistakes import contract_node, yaml_mistakes
from assay.errors import AssayError
from assay.project import Project


def read_contracts(project: Project) -> list[dict[str, Any]]:
    """The project's normalised contracts, for commands that run outside dbt."""
    macros = bundled_macros()
    tables = yaml_files.contract_tables(project)
    review = macros.review_contracts(tables, list(yaml_files.seed_files(project)))
    contracts: list[dict[str, Any]] = review["contracts"]
    require_sound_contracts(
        project,
        feeds_of(contracts),
        [Problem(**problem) for problem in review["problems"]],
        [Probe(**probe) for contract in contracts for probe in macros.contract_probes(contract)],
    )
    return contracts


def feeds_of(contracts: list[dict[str, Any]]) -> list[Feed]:
    return [Feed(**bundled_macros().landing_settings(contract)) for contract in contracts]


def require_sound_contracts(
    project: Project, feeds: Sequence[Feed], problems: Sequence[Problem], probes: Sequence[Probe]
) -> None:
    """Raise the macros' `problems`, with those that only the engine or the files can show."""
    problems = [*problems, *_failed_probes(probes), *_unknown_encodings(feeds)]
    problems += _unknown_seed_columns(project, feeds)
    names = {(feed.file, feed.name) for feed in feeds} | {(p.file, p.feed) for p in problems}
    tables = {
        (file, table.name): table
        for file in {file for file, _ in names if (project.root / file).is_file()}
        for table in yaml_files.written_tables(project, project.root / file)
        if (file, table.name) in names
    }
    found = {(p.file, _line(tables.get((p.file, p.feed)), p.at), p.text) for p in problems} | {
        (table.file, node.start_mark.line + 1, message)
        for table in tables.values()
        for node, message in yaml_mistakes(table)
    }
    if found:
        count = "a mistake" if len(found) == 1 else f"{len(found)} mistakes"
        lines = [f"{file}:{line}: {text}" for file, line, text in sorted(found)]
        raise AssayError("\n".join([f"The contracts have {count}:", *lines]))


def _problem(place: Place, message: str) -> Problem:
    text = bundled_macros().describe_problem(place.feed, {"at": place.at, "message": message})
    return Problem(feed=place.feed, file=place.file, at=place.at, text=text)


def _failed_probes(probes: Sequence[Probe]) -> Iterator[Problem]:
    """One problem for each cause: an earlier version fails the same way on what it inherits."""
    seen = set()
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        for probe in probes:
            try:
                connection.execute(probe.sql).fetchall()
            except duckdb.Error as error:
                paragraph = str(error).split("\n\n")[0].split("\n\tCandidate functions")[0]
                cause = " ".join(paragraph.split(": ", 1)[-1].split()).rstrip(".!")
                if (identity := (probe.feed, *probe.at[-2:], cause)) not in seen:
                    seen.add(identity)
                    yield _problem(probe, f"cannot be run by DuckDB: {cause}")


def _unknown_encodings(feeds: Sequence[Feed]) -> Iterator[Problem]:
    for feed in feeds:
        try:
            "".encode(codecs.lookup(feed.encoding or "utf-8").name)
        except LookupError:
            yield _problem(
                Place(feed=feed.name, file=feed.file, at=["format", "encoding"]),
                f'"{feed.encoding}" is not a known encoding. Use one such as windows-1252',
            )


def _unknown_seed_columns(project: Project, feeds: Sequence[Feed]) -> Iterator[Problem]:
    seeds = yaml_files.seed_files(project)
    for feed in feeds:
        seeds.pop(feed.name, None)
    for feed in feeds:
        for column, (parent, name) in feed.references.items():
            if parent not in seeds:
                continue
            with seeds[parent].open(encoding="utf-8-sig", errors="replace") as file:
                names = [cell.strip('" \r\n') for cell in re.split("[,;|\t]", file.readline())]
            if name.lower() not in map(str.lower, names):
                yield _problem(
                    Place(feed=feed.name, file=feed.file, at=["columns", column, "references"]),
                    f'names "{name}", which is not a column of the seed {parent}. '
                    f'The nearest is "{bundled_macros().nearest(name, names)}"',
                )


def _line(table: WrittenTable | None, at: list[object]) -> int:
    """The line of the key at a path, or of the nearest thing around it that is written."""
    if table is None:
        return 1
    owner, steps = table.node, at
    if at[:1] == ["columns"] and len(at) > 1:
        owner, steps = child(child(owner, "columns"), at[1]) or owner, at[2:]
    homes = [contract_node(owner), owner, child(child(owner, "config"), "meta")]
    node = next((home for home in homes if steps and child(home, steps[0])), None)
    mark = owner.start_mark
    for step in steps:
        if isinstance(node, yaml.MappingNode):
            mark = next((key.start_mark for key, _ in node.value if key.value == str(step)), mark)
        node = child(node, step)
    return int(mark.line) + 1
