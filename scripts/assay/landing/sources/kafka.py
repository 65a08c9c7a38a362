"""A Kafka topic. What it has gained is one delivery, committed together with the offsets."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property

import pyarrow as pa

from assay.bronze.entries import Commit, Decision, Delivery, Position, WriterSchema
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.core.wording import counted
from assay.landing import numbering
from assay.landing.erasing.guard import Guard
from assay.landing.parts import Pending
from assay.landing.progress import Progress
from assay.landing.sources.source import Source
from assay.landing.topics import gaps, storing
from assay.landing.topics.cluster import Cluster, Extent
from assay.landing.topics.intake import Intake
from assay.landing.topics.values import Schemas, Values
from assay.landing.troubles import Trouble


class Kafka(Source):
    noun = "a Kafka topic"

    @cached_property
    def _cluster(self) -> Cluster:
        cluster = Cluster()
        self.landing.stack.callback(cluster.close)
        return cluster

    @cached_property
    def _schemas(self) -> Schemas:
        return Schemas(self.landing.bronze.schemas.values())

    def land(self, contract: Contract) -> list[Trouble]:
        assert contract.kafka
        extent = self._cluster.extent(contract.kafka.topic)
        position = self._start(contract.feed, contract.kafka.topic, extent)
        return self._land_from(position, contract, extent) if position else []

    def _start(self, feed: str, topic: str, extent: Extent) -> Position | None:
        """None while the topic waits for a decision."""
        bronze = self.landing.bronze
        earliest = {partition: span.start for partition, span in extent.spans.items()}
        fresh = Position(feed=feed, topic=topic, cluster=extent.cluster, offsets=earliest)
        known = bronze.positions.get((feed, topic))
        if known is None or known.waits_for in bronze.decisions:
            if any(earliest.values()):
                self.landing.say(f"{feed}: starts at the oldest messages that {topic} still has.")
            return fresh
        if sign := gaps.sign_of_new_topic(self._cluster, known, extent):
            if known.waits_for is None:
                reason = (
                    f"the topic {topic} was made anew ({sign}), so nothing more lands from it; "
                )
                reason += "if that is meant, accept this, and it is read from its start"
                gap = self._gap(known, reason)
                waiting = known.model_copy(update={"waits_for": gap.sequence})
                bronze.append(Commit(deliveries=[gap], positions=[waiting]))
            return None
        if known.waits_for:
            reason, at = "the topic is as it was again", numbering.now()
            over = Decision(
                sequence=known.waits_for, action="withdraw", by="Assay", at=at, reason=reason
            )
            known = known.model_copy(update={"waits_for": None})
            bronze.append(Commit(decisions=[over], positions=[known]))
        offsets = {p: max(start, known.offsets.get(p, 0)) for p, start in earliest.items()}
        position = known.model_copy(update={"offsets": offsets})
        if lost := gaps.lost_offsets(known, extent):
            reason = (
                f"the offsets {lost} left the topic {topic} before they landed, so silver lacks "
            )
            reason += "them; have them sent again, or accept the loss"
            bronze.append(Commit(deliveries=[self._gap(known, reason)], positions=[position]))
        return position

    def _gap(self, position: Position, reason: str) -> Delivery:
        entry = _new_entry(self.landing.bronze, position, "gap@")
        how = entry.how_read | {"is_gap": True}
        return entry.model_copy(update={"outcome": "refused", "reason": reason, "how_read": how})

    def _land_from(self, start: Position, contract: Contract, extent: Extent) -> list[Trouble]:
        bronze, topic = self.landing.bronze, start.topic
        spans = {p: range(offset, extent.spans[p].stop) for p, offset in start.offsets.items()}
        if not any(spans.values()) and bronze.positions.get((contract.feed, topic)) == start:
            return []
        guard = Guard(bronze, contract)
        bronze.begin()
        entry, pending = _new_entry(bronze, start, ""), Pending(bronze, contract.feed)
        intake = Intake(self._cluster, self._schemas, topic, spans)
        batches: Iterable[pa.Table]
        batches = self.landing.stack.enter_context(closing(intake.batches()))
        # Also where the contract has no use for that order, since an edit to it may.
        if sum(map(bool, spans.values())) > 1:
            batches = storing.in_order_of_time(bronze, pending, batches)
        values = Values(self._schemas, takes_tombstones=contract.delivery == "cdc")
        progress = Progress(contract.feed, self.landing.say)
        found = storing.store_messages(pending, entry, batches, values, guard, progress)
        pending.finish()
        guard.store(pending)

        moved = {
            p: [spans[p].start, end] for p, end in intake.offsets.items() if end > spans[p].start
        }
        found["how_read"] |= {
            "offsets": {str(partition): span for partition, span in moved.items()}
        }
        end = start.model_copy(
            update={"offsets": intake.offsets, "marks": start.marks | intake.marks}
        )
        if end != bronze.positions.get((contract.feed, topic)):
            commit = Commit(
                deliveries=[entry.model_copy(update=found | {"extent": "whole"})]
                * bool(pending.files),
                files=pending.files,
                positions=[end],
                schemas=_new_schemas(bronze, self._schemas),
            )
            bronze.commit(commit, pending.written)
        if count := found["rows_landed"]:
            self.landing.say(
                f"{contract.feed}: landed {counted(count, 'message')} as {entry.name}."
            )
        return intake.troubles


def reread(
    bronze: Bronze, contract: Contract, wanted: Sequence[Delivery], say: Callable[[str], None]
) -> None:
    """Decodes stored messages again, as after the registry's URL was put right."""
    bronze.begin()
    pending, schemas = Pending(bronze, contract.feed), Schemas(bronze.schemas.values())
    try:
        again = [storing.decode_again(bronze, contract, pending, one, schemas) for one in wanted]
        pending.finish()
        new = _new_schemas(bronze, schemas)
        bronze.commit(Commit(rereads=again, files=pending.files, schemas=new), pending.written)
    finally:
        bronze.abandon()
    count = counted(sum(one.rows_landed for one in again), "message")
    say(f"{contract.feed}: decoded {count} again. The next `dbt build` judges the records.")


def _new_schemas(bronze: Bronze, schemas: Schemas) -> list[WriterSchema]:
    return [schema for id_, schema in schemas.used.items() if bronze.schemas.get(id_) != schema]


def _new_entry(bronze: Bronze, position: Position, prefix: str) -> Delivery:
    feed, topic = position.feed, position.topic
    how = {"format": "kafka", "topic": topic}
    return numbering.entry_of_moment(
        bronze.deliveries, feed, topic, prefix, reader="kafka", how_read=how
    )
