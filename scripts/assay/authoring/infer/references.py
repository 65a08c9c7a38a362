"""References from a draft to the keys of the project's feeds. Reads the table `records`."""

from collections.abc import Sequence

import duckdb
from duckdb import DuckDBPyConnection

from assay.authoring.infer import names
from assay.contracts.contract import Contract
from assay.contracts.drafts import Draft
from assay.core.errors import AssayError
from assay.core.names import fold
from assay.core.project import Project
from assay.core.sql import identifier
from assay.engines.database_files import attach_last_build
from assay.engines.relation_names import last_built

_LEAST_MATCHED = 0.8


def suggest_references(
    connection: DuckDBPyConnection,
    project: Project,
    draft: Draft,
    typed: Contract,
    feeds: Sequence[Contract],
) -> None:
    """One rejects only if the last build has a parent for every sample, and otherwise warns.
    Each gets a note. `typed` has the draft's columns."""
    for parent in feeds:
        if not (own := _matching_columns(typed, parent)):
            continue
        matched = _share_matched(connection, project, own, parent)
        if matched is None:
            evidence = f"by name alone, since no build has {parent.feed}. It only warns"
        elif matched < _LEAST_MATCHED:
            continue
        elif matched < 1:
            evidence = f"and {min(matched, 0.99):.0%} of the samples match. It only warns"
        else:
            evidence = "and every sample matches"
        note = f"{' and '.join(own) if own[1:] else 'It'} may refer to {parent.feed}, {evidence}."
        _add(draft, own, parent, note, only_warns=matched != 1)


def _matching_columns(contract: Contract, parent: Contract) -> list[str]:
    """A column for each of the parent's key, or none. `id` there is `team_id` here."""
    families = {column.name: column.type.family for column in parent.columns}
    found = []
    for member in parent.key:
        is_bare = names.is_own_id(member, "")
        matches = [
            column.name
            for column in contract.columns
            if column.type.family == families[member]
            and (
                names.is_own_id(column.name, parent.feed) and not names.is_own_id(column.name, "")
                if is_bare
                else fold(column.name) == fold(member)
            )
        ]
        if not matches:
            return []
        found.append(matches[0])
    return found


def _share_matched(
    connection: DuckDBPyConnection, project: Project, own: list[str], parent: Contract
) -> float | None:
    """None where that cannot be known."""
    ours, theirs = (", ".join(map(identifier, columns)) for columns in (own, parent.key))
    given = " and ".join(f"{identifier(name)} is not null" for name in own)
    try:
        attach_last_build(connection, project, "built")
        connection.execute("pragma enable_optimizer")  # Few samples may have a large parent.
        members = f"""
            select {theirs} from {last_built(project).fates_in("built", parent.feed)}
            where _fate not in ('quarantined', 'withdrawn')
        """
        [(share, has_any)] = connection.execute(f"""
            select avg(cast(({ours}) in ({members}) is true as int)), exists ({members})
            from records where {given}
        """).fetchall()
    except (AssayError, duckdb.CatalogException, duckdb.BinderException):
        return None
    finally:
        connection.execute("detach database if exists built")
    return float(share or 0) if has_any else None


def _add(draft: Draft, own: list[str], parent: Contract, note: str, only_warns: bool) -> None:
    if len(own) > 1:
        reference = {"columns": own, "to": parent.feed, "to_columns": parent.key}
        draft.keys.setdefault("references", []).append(reference)
        draft.keys |= {"warn": ["references"]} if only_warns else {}
        draft.notes.setdefault("references", []).append(note)
        return
    [column] = (column for column in draft.columns if column.name == own[0])
    if "references" in column.rules:
        return
    column.rules.pop("enum", None)  # The parent says which values there are.
    column.rules["references"] = f"{parent.feed}.{parent.key[0]}"
    column.rules |= {"warn": ["references"]} if only_warns else {}
    column.notes.append(note)
