"""Checkout's orders and their items, and the events that payments records for them."""

import itertools
import random
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import pyarrow as pa

from sample_shop.files import Record, as_json, money

_COMMON = ["order_id", "customer_id", "status", "ordered_at", "updated_at", "discount"]
SCHEMA_V1 = pa.schema(dict.fromkeys([*_COMMON, "total"], pa.string()))
SCHEMA_V2 = pa.schema(dict.fromkeys([*_COMMON, "amount", "channel"], pa.string()))
ITEM_SCHEMA = pa.schema(
    dict.fromkeys(["order_item_id", "order_id", "product_id"], pa.int64())
    | {"quantity": pa.int32(), "unit_price": pa.decimal128(10, 2)}
)

# Each order with this remainder of its number gets the fault: label, rule, changed values.
_FAULT_EVERY = 300
_ORDER_FAULTS: dict[int, tuple[str, str, dict[str, object]]] = {
    40: ("bad value", "minimum", {"total": "-19.99", "amount": "-19.99"}),
    110: ("bad value", "enum", {"status": "on hold"}),
    180: ("orphan", "references", {"customer_id": 999}),
}
_CORRECTED_NEXT_DAY, _REPEATED, _STALE, _BAD_ITEM, _UNANNOUNCED, _CUT_OFF = (
    75,
    20,
    140,
    210,
    250,
    280,
)


@dataclass
class Day:
    orders: list[Record] = field(default_factory=list)
    items: list[Record] = field(default_factory=list)
    events: list[Record] = field(default_factory=list)


class Orders:
    """What happens to an order on a later day is put in `tomorrow`."""

    def __init__(self, rng: random.Random) -> None:
        self.tomorrow = Day()
        self._rng = rng
        self._order_numbers = itertools.count(1)
        self._item_ids = itertools.count(1)
        self._event_ids = itertools.count(1)

    def trade(
        self, day: date, count: int, customers: list[int], products: list[dict[str, Any]]
    ) -> Day:
        today, self.tomorrow = self.tomorrow, Day()
        opening = datetime.combine(day, time(7), UTC)
        for second in sorted(self._rng.randrange(15 * 3600) for _ in range(count)):
            self._place(today, opening + timedelta(seconds=second), customers, products)
        return today

    def _place(
        self, today: Day, at: datetime, customers: list[int], products: list[dict[str, Any]]
    ) -> None:
        rng = self._rng
        number = next(self._order_numbers)
        order_id, slot = 50_000 + number, number % _FAULT_EVERY
        items = [self._item(order_id, bought) for bought in rng.sample(products, rng.randint(1, 3))]
        gross = sum(
            int(item.values["unit_price"] * 100) * item.values["quantity"] for item in items
        )
        discount = gross // 10 if rng.random() < 0.2 else 0
        total = money(gross - discount)
        status = rng.choices(["completed", "pending", "cancelled"], [82, 12, 6])[0]
        order = Record(
            {
                "order_id": order_id,
                # Squaring makes early customers the regulars.
                "customer_id": customers[int(rng.random() ** 2 * len(customers))],
                "status": status,
                "ordered_at": _iso(at),
                "updated_at": _iso(at + timedelta(minutes=2)),
                "discount": money(discount),
                "total": total,
                "amount": total,
                "channel": rng.choices(["web", "app", "phone"], [6, 3, 1])[0],
            }
        )
        events = [self._event(order_id, "placed", at)]
        if status != "pending":
            kind = "payment" if status == "completed" else "cancelled"
            events.append(self._event(order_id, kind, at + timedelta(minutes=2), total))

        if slot in _ORDER_FAULTS:
            label, rule, changes = _ORDER_FAULTS[slot]
            order = order.broken(label, rule, **changes)
            items = [item.broken("orphan", "references") for item in items]
            events = [event.broken("orphan", "references") for event in events]
        elif slot == _CORRECTED_NEXT_DAY:
            self.tomorrow.orders.append(order)
            order = order.broken("bad value, later corrected", "type", discount="0.005")
        elif slot == _STALE:
            stale = order.values | {"status": "pending", "updated_at": _iso(at)}
            self.tomorrow.orders.append(Record(stale, "late update", "superseded"))
        elif slot == _REPEATED:
            self.tomorrow.orders.append(order.labelled("repeat", "duplicate"))
            events.append(events[-1].labelled("repeat", "duplicate"))
        elif slot == _BAD_ITEM:
            items[0] = items[0].broken("bad value", "minimum", quantity=0)
        elif slot == _UNANNOUNCED:
            events[0] = events[0].broken("unannounced field", "unknown_field", device="tablet")
        elif slot == _CUT_OFF:
            events[0] = Record(
                as_json(events[0].values)[:45], "cut off", "quarantined", "malformed"
            )
        elif status != "cancelled" and rng.random() < (0.7 if status == "pending" else 0.06):
            self._follow_up(order, at + timedelta(days=1))
        today.orders.append(order)
        today.items += items
        today.events += events

    def _follow_up(self, order: Record, at: datetime) -> None:
        """A pending order is paid, or a completed one refunded."""
        values = order.values
        status, kind = (
            ("completed", "payment") if values["status"] == "pending" else ("refunded", "refund")
        )
        self.tomorrow.orders.append(Record(values | {"status": status, "updated_at": _iso(at)}))
        self.tomorrow.events.append(self._event(values["order_id"], kind, at, values["total"]))

    def _item(self, order_id: int, product: dict[str, Any]) -> Record:
        return Record(
            {
                "order_item_id": next(self._item_ids),
                "order_id": order_id,
                "product_id": product["product_id"],
                "quantity": self._rng.choices([1, 2, 3, 6], [14, 4, 1, 1])[0],
                "unit_price": product["unit_price"],
            }
        )

    def _event(self, order_id: int, kind: str, at: datetime, amount: object = None) -> Record:
        event: dict[str, object] = {
            "event_id": f"evt-{next(self._event_ids):06d}",
            "order_id": order_id,
            "event_type": kind,
            "occurred_at": _iso(at),
        }
        if kind in {"payment", "refund"}:
            event["payment"] = {
                "amount": amount,
                "method": ["card", "card", "wallet"][order_id % 3],
            }
        return Record(event)


def _iso(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"
