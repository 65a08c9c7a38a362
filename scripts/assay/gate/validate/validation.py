"""A producer's check: each file is landed and judged as the first delivery of its feed."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

import duckdb

from assay.bronze.entries import Delivery
from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.contracts.privacy import shown_columns, shown_value
from assay.core.database_errors import without_values
from assay.core.errors import AssayError
from assay.core.sql import identifier, literal, read_parquet
from assay.core.wording import printable
from assay.engines.engine import DuckEngine
from assay.engines.scratch.runner import Relation
from assay.engines.scratch.samples import Landed, land_samples, sample_arrivals
from assay.gate.validate.parents import Parents, find_parents
from assay.gate.validate.terms import Terms
from assay.health.guesses import all_guesses
from assay.health.lone_dots import find_lone_dots
from assay.landing.arrivals import Arrival
from assay.landing.guesses import Guess
from assay.landing.places.folder import Folder
from assay.landing.snapshot_folders import as_folders


class Violation(NamedTuple):
    file: str
    line: int | None
    """None when it is about the whole file."""
    field: str | None
    rule: str
    severity: Literal["error", "warning"]
    message: str
    value: str | None = None
    """None also where it may be personal."""

    def __str__(self) -> str:
        if self.line is None:
            return printable(f"{self.file}: {self.message}")
        value = "" if self.value is None else f', found "{self.value}"'
        mark = f"{self.rule}, a warning" if self.severity == "warning" else self.rule
        place = f"{self.file}:{self.line}: {self.field or 'record'}"
        return printable(f"{place}: {self.message} [{mark}{value}]")


@dataclass(frozen=True)
class Verdict:
    file: str
    status: Literal["accepted", "held", "refused"]
    records: int
    invalid_records: int
    how_read: dict[str, object]


class Validation:
    """The totals are complete once `violations` is used up."""

    def __init__(self, terms: Terms, paths: Sequence[Path]) -> None:
        of_files = {"source_kind": "files", "origin": None, "drift": "off"}
        self.contract = terms.contract.model_copy(update=of_files)
        self.verdicts: list[Verdict] = []
        self.guesses: list[Guess] = []
        self.totals: dict[str, Counter[str]] = {"error": Counter(), "warning": Counter()}
        self.unchecked: list[str] = []
        self._terms = terms
        self._shown = shown_columns([self.contract], terms.feeds)
        present = Folder(terms.project).listing(self.contract).arrivals if terms.project else []
        names = {known.file.resolve(): known.name for known in present}
        self._arrivals = [
            replace(sample, name=names.get(sample.file.resolve(), sample.name))
            for sample in sample_arrivals(paths)
        ]
        if self.contract.snapshot_by == "folder":
            self._arrivals = as_folders(self._arrivals)

    @property
    def has_passed(self) -> bool:
        return not self.totals["error"]

    def violations(self) -> Iterator[Violation]:
        with tempfile.TemporaryDirectory(prefix="assay-") as folder:
            parents = find_parents(self._terms, self.contract, Path(folder))
            self.unchecked = [*parents.unchecked, *self._terms.unchecked()]
            for arrival in self._arrivals:
                for violation in self._of_file(arrival, parents):
                    self.totals[violation.severity][violation.rule] += 1
                    yield violation

    def _of_file(self, arrival: Arrival, parents: Parents) -> Iterator[Violation]:
        with land_samples(self.contract, [arrival], may_borrow=True) as landed:
            [delivery] = landed.deliveries
            dots = find_lone_dots(DuckEngine(landed.connection), landed.bronze, self.contract)
            self.guesses += all_guesses(landed.bronze, self.contract, dots)
            if delivery.outcome == "refused":
                self.verdicts.append(Verdict(arrival.path, "refused", 0, 0, {}))
                message = f"the file is refused: {delivery.reason}"
                yield Violation(arrival.path, None, None, "delivery_refused", "error", message)
            else:
                yield from self._of_records(landed, delivery, parents)

    def _of_records(
        self, landed: Landed, delivery: Delivery, parents: Parents
    ) -> Iterator[Violation]:
        contract, connection, runner = parents.contract, landed.connection, landed.runner
        try:
            staging = runner.build_one(contract, f"stg_{contract.feed}")
        except duckdb.DataError as error:
            raise AssayError(
                f"{delivery.path} would fail the build: {without_values(error)}. "
                f"Rewrite the one of `delivery_checks` in {contract.file} that does this."
            ) from None
        [(status, hold, warning)] = connection.execute(
            f"select status, reason, warning from ({macros.deliveries_sql(contract, str(staging))})"
        ).fetchall()
        fates = self._fates(landed, parents) if _has_rules_of_fates(contract) else staging
        found = connection.execute(f"""
            select _line, ":found".field, ":found".rule, ":place" <= ":errors", ":found".message,
                ":found".value
            from (
                select *, coalesce(len(_violations), 0) as ":errors",
                    unnest(list_concat(_violations, _warnings)) as ":found",
                    generate_subscripts(list_concat(_violations, _warnings), 1) as ":place"
                from {fates}
            )
            where {_has_no_stored_parent(parents)}
            order by _line, ":place"
        """)
        count_invalid, last_invalid = 0, None
        while rows := found.fetchmany(10_000):
            for line, field, rule, is_error, message, value in rows:
                if is_error and line != last_invalid:
                    count_invalid, last_invalid = count_invalid + 1, line
                severity: Literal["error", "warning"] = "error" if is_error else "warning"
                value = shown_value(self._shown, rule, field, value)
                yield Violation(delivery.path, line, field, rule, severity, message, value)
        self.verdicts.append(
            Verdict(delivery.path, status, delivery.rows_in_file, count_invalid, delivery.how_read)
        )
        if status == "held":
            message = f"the whole file would be held: {hold}"
            yield Violation(delivery.path, None, None, "delivery_held", "error", message)
        if warning:
            message = f"the file would be loaded with a warning: {warning}"
            yield Violation(delivery.path, None, None, "delivery_warning", "warning", message)

    def _fates(self, landed: Landed, parents: Parents) -> Relation:
        contract, runner, terms = parents.contract, landed.runner, self._terms
        # A hold is reported once. As if released, the records then show only their own violations.
        landed.connection.execute("update bronze._deliveries set decision = 'release'")
        for parent, file in parents.copies.items():
            if parent != contract.feed:
                runner.provide(f"fates_{parent}", f"select * from {read_parquet([file])}")
        contracts, model = (
            [*(terms.feeds | {contract.feed: contract}).values()],
            f"fates_{contract.feed}",
        )
        return runner.build(contracts, [model], terms.seeds)[model]


def _has_rules_of_fates(contract: Contract) -> bool:
    """Or else staging has every violation that a record can get."""
    is_plain = contract.delivery != "cdc" and contract.duplicate_keys != "quarantine"
    return bool(contract.all_references) or not is_plain


def _has_no_stored_parent(parents: Parents) -> str:
    """SQL that is false for an orphan within its own feed whose parent was delivered earlier."""
    feed, conditions = parents.contract.feed, ["true"]
    for reference in parents.contract.all_references:
        if reference.parent == feed:
            own, members = (
                ", ".join(map(identifier, names))
                for names in (reference.columns, reference.parent_columns)
            )
            stored = f"select {members} from {read_parquet([parents.copies[feed]])}"
            conditions.append(
                """(":found".rule = 'references' """
                f"""and ":found".field = {literal(reference.field)} """
                f"and ({own}) in ({stored})) is not true"
            )
    return " and ".join(conditions)
