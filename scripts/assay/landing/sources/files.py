"""Files, in the landing folder or in a bucket."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import duckdb

from assay.bronze.entries import Delivery
from assay.bronze.names import is_marker
from assay.bronze.store import Bronze
from assay.contracts import releases
from assay.contracts.contract import Contract
from assay.core.extras import MissingExtra
from assay.core.interrupts import stop_if_interrupted
from assay.core.wording import counted, some_of
from assay.landing.arrivals import Arrival, StillChanging
from assay.landing.history import History
from assay.landing.lander import Lander
from assay.landing.order import in_order
from assay.landing.places import place_of
from assay.landing.places.place import Place
from assay.landing.progress import Progress
from assay.landing.rereading import follow_format
from assay.landing.snapshot_folders import ready_folders
from assay.landing.sources.source import Source
from assay.landing.troubles import Trouble, Unreachable, unreadable


class Files(Source):
    noun = "files"
    _place: Place | None = None
    """None if it cannot be reached."""

    def survey(self, contracts: Sequence[Contract]) -> list[Trouble]:
        place = place_of(self.landing.project)
        self.landing.stack.callback(place.close)
        try:
            notices, troubles = place.survey(contracts)
        except Unreachable as error:
            return [error.trouble]
        for notice in notices:
            self.landing.say(notice)
        self._place = place
        return troubles

    def land(self, contract: Contract) -> list[Trouble] | None:
        project, bronze, say = self.landing.project, self.landing.bronze, self.landing.say
        if not self._place:
            return None
        follow_format(project, bronze, contract, say)
        progress = Progress(contract.feed, say)
        lander = Lander(bronze, contract, progress.add, not releases.has_older_macros(project))
        listing = self._place.listing(contract)
        for path in listing.changing:
            say(_left_for_later(contract, path))
        arrivals, troubles = listing.arrivals, listing.troubles
        if contract.snapshot_by == "folder":
            arrivals, waiting = ready_folders(listing, lander.history.deliveries)
            troubles += waiting
        arrivals += _refused_and_since_removed(bronze, contract, lander.history, arrivals)
        ordered = in_order(arrivals, lander.history, bronze.checksums)
        with closing(lander.ahead.through(ordered, lander.is_new)) as turns:
            for arrival in progress.through(turns, len(ordered)):
                troubles += self._land_one(lander, arrival, contract, self._place)
                for remote in arrival.remotes:
                    remote.discard()
                stop_if_interrupted()
        lander.commit()
        if lander.deliveries:
            say(" ".join(_describe(contract, lander.deliveries, lander.history, bronze)))
        return troubles

    def _land_one(
        self, lander: Lander, arrival: Arrival, contract: Contract, place: Place
    ) -> list[Trouble]:
        try:
            lander.land(arrival)
        except StillChanging:
            self.landing.say(_left_for_later(contract, arrival.name))
        except OSError as error:
            paths = [one.path for one in arrival.files if error.filename == str(one.file)]
            if not paths:  # It is about the warehouse, such as a full disk.
                raise
            if not isinstance(error, FileNotFoundError):
                return [unreadable(place.shown(paths[0]), error.strerror)]
            self.landing.say(_left_for_later(contract, arrival.name))
        except MissingExtra as error:
            return [Trouble(text=f"{arrival.path} has not landed", next_step=str(error))]
        except (duckdb.IOException, Unreachable):
            raise
        except Exception as error:  # Its text may quote the file, so only its kind is given.
            return [unreadable(arrival.path, f"reading it ended in {type(error).__name__}")]
        return []


def _left_for_later(contract: Contract, name: str) -> str:
    return f"{contract.feed}: left {name} for a later build (it is being written)."


def _refused_and_since_removed(
    bronze: Bronze, contract: Contract, history: History, present: list[Arrival]
) -> list[Arrival]:
    """Refused files that might now be read, from the copies that bronze kept."""
    paths, found = {arrival.path for arrival in present}, []
    for last in history.last_seen.values():
        if last.outcome != "refused" or last.path in paths or is_marker(last.path):
            continue
        kept = [
            Arrival(bronze.folder / file.original, file.path, file.name)
            for file in last.files
            if file.original
        ]
        if kept and bool(last.parts) == (contract.snapshot_by == "folder"):
            whole = replace(kept[0], path=last.path, name=last.name)
            found.append(replace(whole, parts=tuple(kept)) if last.parts else whole)
    return found


def _describe(
    contract: Contract, deliveries: list[Delivery], history: History, bronze: Bronze
) -> Iterator[str]:
    withdrawn = {number for number, last in bronze.decisions.items() if last.action == "withdraw"}
    noun = "folder" if contract.snapshot_by == "folder" else "file"
    landed = [delivery for delivery in deliveries if delivery.outcome == "landed"]
    repeats = [d for d in deliveries if d.outcome == "repeat" and not d.is_copy]
    records = counted(sum(delivery.rows_landed for delivery in deliveries), "record")
    pieces = [f"landed {records} from {counted(len(landed), noun)}"]
    if repeats:
        pieces.append(f"skipped {counted(len(repeats), f'repeated {noun}')}")
    if count := sum(delivery.repeat_of in withdrawn for delivery in repeats):
        pieces[-1] += f" ({count:,} of a withdrawn one; `assay release` lets it through)"
    if count := sum(delivery.is_copy for delivery in deliveries):
        pieces.append(f"skipped {counted(count, f'moved or copied {noun}')}")
    if count := sum(delivery.outcome == "refused" for delivery in deliveries):
        pieces.append(f"refused {counted(count, noun)}")
    yield f"{contract.feed}: {', '.join(pieces)}."
    if cuts := [f"{d.name}:{d.cut_line}" for d in landed if d.cut_line]:
        yield f"Withdrew {some_of(cuts)}, which had landed half-written."
    returns = [
        f"{d.name} has the bytes of {twin.name}"
        for d in (landed if history.is_ordered_by_arrival else [])
        if (twin := history.twins(d.checksum)[0]).path != d.path and d.rows_landed
    ]
    if returns:
        yield f"{some_of(returns)}, and counts as newer. If it is only a copy, withdraw it."
