"""Operators' decisions: let a delivery through, or take it out. The latest one counts."""

import difflib
import shlex
from collections.abc import Sequence
from typing import Literal

from assay.bronze.entries import Commit, Decision, Delivery
from assay.bronze.log import Log
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.landing import lander, numbering
from assay.landing.arrivals import StillChanging
from assay.landing.places import place_of
from assay.landing.recovery import Recovery

Action = Literal["release", "withdraw"]


def command(action: Action, feed: str, name: str, sequences: Sequence[int] = ()) -> str:
    """As it is typed in a shell, where a name that starts with a dash would be a flag."""
    words = [action, feed, "./" * name.startswith("-") + name]
    flags = "".join(f" --sequence {sequence}" for sequence in sequences)
    return f"assay {shlex.join(words)}{flags} --reason ..."


def sequences_to_name(bronze: Log, contract: Contract, piece: Delivery) -> list[int]:
    """Those of the file's version with this piece, unless its name alone means that one."""
    if any(one is piece for one in find_deliveries(bronze, contract, piece.name)):
        return []
    if piece.sequence not in bronze.accepted:
        return [piece.sequence]
    return [
        one.sequence
        for one in bronze.deliveries
        if (one.file_sequence, one.name) == (piece.file_sequence, piece.name)
        and one.sequence in bronze.accepted
    ]


def find_deliveries(
    bronze: Log, contract: Contract, name: str, sequences: Sequence[int] = ()
) -> list[Delivery]:
    """The file with this name as it last stood, with what was appended to it; or some of those."""
    known = [delivery for delivery in bronze.deliveries if delivery.feed == contract.feed]
    name = name.removeprefix("./")
    name = name.removesuffix("/") if any(d.name == name[:-1] for d in known) else name
    named = [d for d in known if d.name == name] or [
        d for d in known if f"/{name}".endswith(f"/{d.path}")
    ]
    if not named:
        nearest = difflib.get_close_matches(name, {delivery.name for delivery in known}, 1, 0.3)
        hint = f'The nearest is "{nearest[0]}".' if nearest else "Has it been landed?"
        raise AssayError(f'{contract.feed} has no delivery "{name}". {hint}')
    if not sequences:
        # A file that was only written again with the same bytes is still its earlier delivery.
        while (
            len(named) > 1
            and named[-1].outcome == "repeat"
            and named[-1].checksum == named[-2].checksum
        ):
            named.pop()
        if named[-1].is_copy or named[-1].extent == "tail":
            # A file that was moved is still its delivery, under whichever name it is asked for.
            whole = [d for d in known if d.file_sequence == named[-1].file_sequence]
            return [d for d in whole if not d.is_copy]
        return [d for d in named if d.file_sequence == named[-1].file_sequence and not d.is_copy]
    known_sequences = [delivery.sequence for delivery in named]
    if wrong := [sequence for sequence in sequences if sequence not in known_sequences]:
        raise AssayError(f'"{name}" has the sequence numbers {known_sequences}, not {wrong[0]}.')
    chosen = [delivery for delivery in named if delivery.sequence in sequences]
    if len(chosen) > 1 and (other := [one for one in chosen if one.outcome != "landed"]):
        raise AssayError(f"Nothing landed as sequence {other[0].sequence}, so name it by itself.")
    return chosen


def decide(
    project: Project,
    bronze: Bronze,
    contract: Contract,
    deliveries: list[Delivery],
    action: Action,
    by: str,
    reason: str,
) -> None:
    def decision(delivery: Delivery) -> Decision:
        return Decision(
            sequence=delivery.sequence, action=action, by=by, at=numbering.now(), reason=reason
        )

    last = deliveries[-1]
    is_refused = last.outcome == "refused" and not last.is_gap
    if action == "release" and is_refused and not bronze.is_withdrawn(last):
        raise AssayError(
            f"{last.name} was refused, so it has no records to release: {last.reason}."
        )
    if last.outcome == "repeat" and (action == "withdraw" or contract.origin):
        raise AssayError(
            f"{last.name} has no records of its own: it is {last.reason}. {action.title()} that."
        )
    if last.outcome != "repeat":
        landed = [delivery for delivery in deliveries if delivery.outcome != "repeat"]
        bronze.append(Commit(decisions=list(map(decision, landed))))
        return

    landing = lander.Lander(bronze, contract)
    with Recovery(project, bronze, contract) as recovery:
        if not (arrival := recovery.arrival_of(last)):
            place = place_of(project).shown(last.path)
            raise AssayError(f"A repeat is not stored. Put {place} back to release it.")
        try:
            landing.land_again(arrival, last)
        except StillChanging:
            raise AssayError(
                f"{project.shown(arrival.file)} is being written. Try again."
            ) from None
    landing.commit(list(map(decision, landing.deliveries)))
