"""Finds the accepted deliveries that doubled, set back, dropped or wiped out earlier records."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from assay.bronze import kinship, names
from assay.bronze.entries import Delivery
from assay.bronze.log import Log
from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.core.wording import counted
from assay.engines.engine import Engine
from assay.health.state import FeedHealth, Oddity

_SAMPLE = 200
_LEAST_DOUBLED = 3
_LEAST_DOUBLED_FROM_MANY = 10
_LEAST_WIPED = 10


@dataclass
class Overlaps:
    engine: Engine
    bronze: Log
    contract: Contract
    fates: str
    accepted: set[int]

    def find(self, known: FeedHealth | None) -> list[Oddity]:
        """`known` is what an earlier build found."""
        contract = self.contract
        if contract.delivery != "changes" or contract.origin:
            return []
        if not (wanted := self._unsettled(known) - self.bronze.confirmed):
            return []
        if contract.key:
            return [*self._set_back(wanted), *self._dropped(wanted)]
        return [*self._doubled(wanted), *self._wiped(wanted)]

    def _unsettled(self, known: FeedHealth | None) -> set[int]:
        """One that was found sound stays so, until the contract changes or a person decides."""
        if (
            not known
            or known.to_compare is None
            or not known.contract.has_same_terms(self.contract)
        ):
            return self.accepted
        decided = (self.bronze.decisions.get(one.sequence) for one in self._logged)
        if any(decision and decision.at > known.measured_at for decision in decided):
            return self.accepted
        again = set(known.to_compare)
        return {n for n in self.accepted if n > known.last_sequence or n in again}

    @cached_property
    def _logged(self) -> list[Delivery]:
        return [one for one in self.bronze.deliveries if one.feed == self.contract.feed]

    @cached_property
    def _standing(self) -> dict[int, Delivery]:
        return {one.sequence: one for one in self._logged if one.sequence in self.accepted}

    def _rewritten(self, wanted: set[int]) -> Iterator[tuple[list[Delivery], list[Delivery]]]:
        """The pieces of each file's earlier versions, and those of its last."""
        paths = kinship.file_paths(self._logged)
        files: dict[str, list[Delivery]] = {}
        for one in self._standing.values():
            files.setdefault(paths[one.file_sequence], []).append(one)
        for pieces in files.values():
            last = [one for one in pieces if one.file_sequence == pieces[-1].file_sequence]
            is_whole = last[0].extent == "whole" and not last[0].how_read.get("is_correction")
            is_wanted = (
                last[-1].sequence in wanted and last[0].sequence not in self.bronze.confirmed
            )
            if is_whole and is_wanted and len(last) < len(pieces):
                yield [one for one in pieces if one.file_sequence != last[0].file_sequence], last

    def _doubled(self, wanted: set[int]) -> Iterator[Oddity]:
        shares = [
            (one.sequence, round(min(1, _SAMPLE / one.rows_landed), 9))
            for one in list(self._standing.values())[1:]
            if one.sequence in wanted and one.rows_landed >= _LEAST_DOUBLED
        ]
        found = self._ask("doubled_records_sql", shares) if shares else []
        doubled = set()
        for sequence, group in groupby(found, key=lambda row: row["sequence"]):
            rows, one = list(group), self._standing[sequence]
            total, matched = sum(row["n"] for row in rows), [r for r in rows if r["earlier"]]
            if not matched:
                continue
            most = max(matched, key=lambda row: (row["n"], row["earlier"]))
            earlier, seconds = self._standing[most["earlier"]], sum(r["seconds"] for r in matched)
            if most["n"] >= max(_LEAST_DOUBLED, total / 2):
                count, source = most["n"], _called(earlier, one)
                step = f"If it takes the place of that: {self._withdraw(earlier, one)}"
                if earlier.sequence in doubled:
                    step = "If each file is the whole table, set `delivery: snapshot`."
                doubled.add(sequence)
            elif seconds >= max(_LEAST_DOUBLED_FROM_MANY, 0.9 * total):
                count, source = seconds, f"{_called(earlier, one)} and others"
                step = "If it is too many, `assay withdraw` takes it out."
            else:
                continue
            part = f"{count:,} of its {total:,}"
            part = part if one.rows_landed <= _SAMPLE else f"about {count / total:.0%} of its"
            text = (
                f"{one.name} has {part} records in common with {source}, so silver has them twice"
            )
            yield self._oddity(one, text, step)

    def _wiped(self, wanted: set[int]) -> Iterator[Oddity]:
        for earlier, last in self._rewritten(wanted) if self.contract.resent == "replace" else []:
            before, now = 0, last[-1].rows_in_file
            for version in {one.file_sequence: one for one in earlier}.values():
                is_confirmed = version.file_sequence in self.bronze.confirmed
                if is_confirmed or not _wipes(before, version.rows_in_file):
                    before = version.rows_in_file
            if _wipes(before, now):
                text = (
                    f"{last[-1].name} was rewritten, and replaced {before:,} records with {now:,}"
                )
                step = "If it is cut off, have it sent again, or `assay withdraw` takes it out."
                yield self._oddity(last[-1], text, step)

    def _set_back(self, wanted: set[int]) -> Iterator[Oddity]:
        if self.contract.latest_by:
            return
        named = {
            n: name for n, name in kinship.last_names(self._logged).items() if n in self.accepted
        }
        dates = [(n, day) for n, name in named.items() if (day := names.day_in(name))]
        dates = dates or [
            (n, month) for n, name in named.items() if (month := names.month_in(name))
        ]
        late, newest = [], 0
        for sequence, day in dates:
            late += [sequence] * (day < newest and sequence in wanted)
            newest = max(newest, day)
        for row in self._ask("set_back_keys_sql", late, dates) if late else []:
            one = self._standing[row["sequence"]]
            text = (
                f"{one.name} came after {named[row['earlier']]}, so silver has gone back to "
                f"its values for {counted(row['n'], 'key')}"
            )
            step = "For the newer values to win, set `latest_by`, if need be to a column made from "
            yield self._oddity(one, text, f"{step}the file's name.")

    def _dropped(self, wanted: set[int]) -> Iterator[Oddity]:
        """Under a name with no date, each version is likely the next batch."""
        pieces = [
            (one.sequence, last[-1].sequence, is_last)
            for earlier, last in self._rewritten(wanted)
            if names.day_in(last[-1].name) or names.month_in(last[-1].name)
            for is_last, version in enumerate([earlier, last])
            for one in version
        ]
        for row in self._ask("dropped_keys_sql", pieces) if pieces else []:
            if row["n"] and 2 * row["count_kept"] >= row["count_before"]:
                one, earlier = self._standing[row["sequence"]], self._standing[row["earlier"]]
                keys = counted(row["n"], "key")
                text = f"{one.name} was rewritten without {keys} that it had, which silver keeps"
                step = (
                    f"If it takes the place of its earlier version: {self._withdraw(earlier, one)}"
                )
                yield self._oddity(one, text, step)

    def _ask(self, macro: str, *arguments: object) -> list[dict[str, Any]]:
        sql = macros.overlaps_sql(macro, self.contract, self.fates, self.engine.name, *arguments)
        return sorted(self.engine.table(sql).to_pylist(), key=lambda row: row["sequence"])

    def _withdraw(self, earlier: Delivery, later: Delivery) -> str:
        sequence = f" --sequence {earlier.sequence}" * (earlier.name == later.name)
        name = shlex.quote(earlier.name)
        return f"assay withdraw {self.contract.feed} {name}{sequence} --reason ..."

    def _oddity(self, one: Delivery, text: str, step: str) -> Oddity:
        release = f"assay release {self.contract.feed} {shlex.quote(one.name)} --reason ..."
        step = f"{step} If it is right as it is: {release}"
        return Oddity(
            sequence=one.sequence, delivery=one.name, kind="overlap", text=text, step=step
        )


def _called(earlier: Delivery, later: Delivery) -> str:
    return "an earlier delivery of that name" if earlier.name == later.name else earlier.name


def _wipes(count_before: int, count_now: int) -> bool:
    return count_before >= _LEAST_WIPED and 2 * count_now < count_before
