"""The semantics of a feed in plain Python, one delivery at a time, to compare the SQL with.

A row is (id, v, t): a key, a value and a version number. Any of them may be the text "x", which is
not an integer, and t may be empty. In a cdc feed, t is the position, and a v of None is a delete.
A half-written row has its text as a fourth item. Moved, copied and linked files are not modelled,
since they must change nothing.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile


@dataclass(eq=False)
class Record:
    row: tuple
    delivery: "Delivery"
    line: int
    is_withdrawn: bool = False

    @property
    def place(self):
        return self.delivery.number, self.line


@dataclass(eq=False)
class Delivery:
    number: int
    name: str
    rows: list
    is_repeat: bool = False
    start: "Delivery" = None
    """The delivery that brought the start of this file."""
    records: list = field(default_factory=list)
    """The records that it delivered. A snapshot shares its unchanged ones with the one before."""
    decision: str = None
    was_accepted: bool = False


@dataclass
class Outcome:
    statuses: list
    fates: dict
    """(delivery number, line) -> fate."""
    rules: dict
    """For quarantined records, the rules that they broke and whether they are resolved."""
    silver: list
    history: list
    members: set


def is_cut(row):
    return len(row) == 4


class Feed:
    def __init__(self, mode):
        self.mode = mode
        self.rules = {}
        self.deliveries = []

    @property
    def is_keyed(self):
        return not self.mode.startswith("keyless")

    @property
    def is_snapshot(self):
        return self.mode.endswith("snapshot")

    @property
    def landed(self):
        return [delivery for delivery in self.deliveries if not delivery.is_repeat]

    def land_all(self, files):
        """By name, but a name that has been an alias comes after a new one with the same rows."""
        last = {delivery.name: delivery for delivery in self.deliveries}
        new = [name for name in sorted(files) if name not in last or last[name].rows != files[name]]

        def place(name):
            twin = next((other for other in new if other > name and files[other] == files[name]), 0)
            is_second = twin and twin not in last and name in last and self._is_alias(last[name])
            return (twin, 1) if is_second else (name, 0)

        for name in sorted(new, key=place):
            self.land(name, files[name])

    def land(self, name, rows):
        known = [delivery for delivery in self.deliveries if delivery.name == name][-1:]
        if known and known[0].rows == rows:
            return
        new = Delivery(len(self.deliveries), name, list(rows), self._is_repeat(name, rows, known))
        new.start, skipped = new, 0
        before = self.landed[-1].records[:] if self.is_snapshot and self.landed else []
        self.deliveries.append(new)
        if new.is_repeat:
            return
        whole = [row for row in known[0].rows if not is_cut(row)] if known else None
        if known and not self.is_snapshot and rows[: len(whole)] == whole:
            new.start, skipped = known[0].start, len(whole)
            for record in known[0].records:
                record.is_withdrawn = is_cut(record.row)
        before.sort(key=lambda record: record.place)
        for line, row in list(enumerate(rows, 1 if self.mode == "cdc" else 2))[skipped:]:
            same = next((record for record in before if record.row == row), None)
            if same:
                before.remove(same)
            new.records.append(same or Record(row, new, line))

    def _is_repeat(self, name, rows, known):
        if self.mode == "arrival" or self.is_snapshot:
            twin = [other for other in self.landed if other.rows == rows][-1:]
            if twin and twin[0].decision == "withdraw" and twin[0].name != name:
                return True
            if not self.landed or (last := self.landed[-1]).rows != rows:
                return False
            is_late = self.is_snapshot and any(
                last.name < self._last_name(other) for other in self.landed if other is not last
            )
            return not is_late or last.was_accepted or bool(last.decision) or last.name == name
        if known and not self.is_keyed and not self._is_alias(known[0]):
            return False
        return any(other.rows == rows and other.name != name for other in self.landed)

    def _last_name(self, snapshot):
        """Under which it came, before anything else landed."""
        later = takewhile(lambda one: one.is_repeat, self.deliveries[snapshot.number + 1 :])
        return max(one.name for one in [snapshot, *later] if one.rows == snapshot.rows)

    def _adds_to_withdrawn(self, tail):
        start = tail.start
        if start.is_repeat:
            twins = [o for o in self.landed if o.rows == start.rows and o.number < start.number]
            start = (
                twins[-1]
                if self.mode == "arrival"
                else next(o for o in twins if o.name != start.name)
            )
        earlier = [
            one for one in self.landed if one.start is tail.start and one.number < tail.number
        ]
        return (
            tail.start is not tail
            and start.decision == "withdraw"
            and not any(
                one.decision != "withdraw" and (one.decision or one.was_accepted) for one in earlier
            )
        )

    def _is_alias(self, delivery):
        """Whether the same bytes also came under another name."""
        return delivery.is_repeat or any(
            other.is_repeat and other.rows == delivery.rows for other in self.deliveries
        )

    def own_faults(self, row):
        id_, v, t, *text = row
        if text and t == "x":
            return {"malformed"}
        if self.mode == "cdc" and v is None:
            return {"type"} if id_ == "x" else set()
        faults = {"type"} if "x" in (id_, v, t) else set()
        return faults | ({"maximum"} if v != "x" and v > self.rules.get("maximum", 99) else set())

    def statuses(self):
        statuses, baseline = {}, None
        for delivery in self.deliveries:
            if delivery.is_repeat:
                status = "repeat"
            elif delivery.decision == "withdraw":
                status = "withdrawn"
            elif delivery.decision or delivery.was_accepted:
                status = "accepted"
            else:
                is_late = (
                    self.is_snapshot and baseline and delivery.name < self._last_name(baseline)
                )
                status = "held" if is_late or self._objects(delivery, baseline) else "accepted"
            if status == "accepted":
                baseline = delivery
            statuses[delivery] = status
        return statuses

    def _objects(self, delivery, baseline):
        def size(of):
            return max(len(other.rows) for other in self.landed if other.start is of.start)

        standing = [record for record in delivery.records if not record.is_withdrawn]
        invalid = sum(bool(self.own_faults(record.row)) for record in standing)
        is_rewrite = any(
            other.name == delivery.name
            and other.start.number < delivery.start.number
            and other.decision != "withdraw"
            for other in self.landed
        )
        drop = self.rules.get("max_drop_percent", 50 if self.is_snapshot else 100)
        return (
            size(delivery) < self.rules.get("min_rows", 0)
            or 100 * invalid > self.rules.get("max_invalid_percent", 100) * len(delivery.records)
            or (baseline and 100 * (size(baseline) - size(delivery)) > drop * size(baseline))
            or (baseline and 100 * self._losses(delivery, baseline) > drop * size(baseline))
            or (self.mode == "keyless" and is_rewrite and "resent" not in self.rules)
            or self._adds_to_withdrawn(delivery)
        )

    def _losses(self, snapshot, baseline):
        """The rows whose keys it lacks, less its rows with no key, which may be any of them."""
        keys = [row[0] for row in snapshot.rows]
        lost = [row for row in baseline.rows if row[0] not in [*keys, "x"]]
        return len(lost) - keys.count("x") if self.mode == "snapshot" else 0

    def build(self, parents=None):
        """Everything that a build shows. `parents` are the values that v must be among."""
        statuses = self.statuses()
        accepted = [delivery for delivery in self.landed if statuses[delivery] == "accepted"]
        for delivery in accepted:
            delivery.was_accepted = True

        holders = {}
        for delivery in self.landed:
            for record in delivery.records:
                holders.setdefault(record, []).append(delivery)
        fates, broken, valid, last_in = {}, {}, [], {}
        for record, deliveries in holders.items():
            found = {statuses[delivery] for delivery in deliveries}
            v = record.row[1]
            faults = self.own_faults(record.row) | (
                set() if "accepted" in found else {"delivery_held"}
            )
            if parents is not None and v not in (None, "x") and v not in parents:
                faults.add("references")
            last_in[record] = max((d.number for d in deliveries if d in accepted), default=None)
            if found == {"withdrawn"} or record.is_withdrawn:
                fates[record] = "withdrawn"
            elif faults:
                fates[record], broken[record] = "quarantined", faults
            else:
                valid.append(record)

        def order(record):
            if self.is_snapshot:
                return last_in[record]
            return None if self.mode == "arrival" or record.row[2] in ("x", "") else record.row[2]

        def is_replaced(record):
            if self.is_snapshot:
                return any(delivery.number > holders[record][-1].number for delivery in accepted)
            own = record.delivery
            return self.rules.get("resent") == "replace" and any(
                other.name == own.name and other.start is other and other.number > own.start.number
                for other in accepted
            )

        def is_followed(bad):
            later = [good for good in valid if self.is_keyed and good.row[0] == bad.row[0]]
            if order(bad) is None:
                return any(good.place > bad.place for good in later)
            return any((order(good) or 0, good.place) > (order(bad), bad.place) for good in later)

        history = []
        if self.is_keyed:
            for key in {record.row[0] for record in valid}:
                events = [
                    (order(record) or 0, record.place, record.row[1] is None, record)
                    for record in valid
                    if record.row[0] == key
                ]
                events += [(number, (), True, None) for number in self._absences(key, accepted)]
                history += self._follow(key, sorted(events, key=lambda event: event[:3]), fates)
        else:
            gone = "deleted" if self.is_snapshot else "superseded"
            fates |= {record: gone if is_replaced(record) else "current" for record in valid}

        return Outcome(
            statuses=[(delivery.name, status) for delivery, status in statuses.items()],
            fates={record.place: fate for record, fate in fates.items()},
            rules={r.place: (broken[r], is_replaced(r) or is_followed(r)) for r in broken},
            silver=sorted(record.row[:2] for record, fate in fates.items() if fate == "current"),
            history=Counter(history),
            members={record.row[0] for record in valid if record.row[1] is not None},
        )

    def _absences(self, key, accepted):
        """The snapshots that prove the key is gone."""
        keys = {delivery.number: {row[0] for row in delivery.rows} for delivery in accepted}
        return [n for n, found in keys.items() if self.is_snapshot and not found & {key, "x"}]

    def _follow(self, key, events, fates):
        """Sets a key's records' fates. Returns its history as (id, v, is_deleted, is_last)."""
        versions, live, before = [], None, "nothing"
        for _, _, is_delete, record in events:
            content = (
                None if is_delete else record.row[1:2] if self.mode == "cdc" else record.row[1:3]
            )
            if content == before:
                fates.update({record: "duplicate"} if record else {})
                continue
            before = content
            if is_delete:
                fates.update({gone: "deleted" for gone in (record, live) if gone})
                versions += [(key, versions[-1][1], True)] if versions else []
            else:
                fates.update({live: "superseded"} if live else {})
                fates[record], live = "current", record
                versions.append((key, record.row[1], False))
        return [(*version, at == len(versions)) for at, version in enumerate(versions, 1)]
