"""The CRM's customers, as Debezium change events from PostgreSQL."""

import random
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sample_shop.files import Record

_GIVEN = ["Ada", "Björn", "Chloé", "Dev", "Elif", "Femi", "Greta", "Hiro", "Inés", "Jonas", "Mei"]
_FAMILY = ["Almeida", "Brandt", "Chen", "Dubois", "Kaya", "Novak", "O'Neill", "Okafor", "Sato"]
_COUNTRIES = ["US"] * 6 + ["CA", "CA", "GB", "GB", "DE", "FR", "NO", "NA"]


class Customers:
    def __init__(self, rng: random.Random, count: int, days: int) -> None:
        self.rows: dict[int, dict[str, Any]] = {}
        self.active: list[int] = []
        self._rng = rng
        self._count_at_start = count * 3 // 4
        self._count_daily = max(2, count // 4 // days)
        self._position = 24_000_000
        self._delayed: list[Record] = []

    def events(self, day: date, number: int) -> list[Record]:
        rng = self._rng
        events, self._delayed = self._delayed, []
        if number == 0:
            for _ in range(self._count_at_start):
                events.append(
                    self._event("r", self._new(day - timedelta(rng.randint(1, 700))), day)
                )
        for _ in range(self._count_daily):
            events.append(self._event("c", self._new(day), day))
        for id_ in rng.sample(self.active, self._count_daily):
            row = self.rows[id_]
            row["accepts_marketing"] = not row["accepts_marketing"]
            events.append(self._event("u", row, day))

        if number % 8 == 2:
            events.append(Record(events[-1].values, "repeat", "duplicate"))
            mistyped = self.rows[rng.choice(self.active)] | {"email": "see notes"}
            events.append(self._event("u", mistyped, day).broken("bad value", "format"))
        if number % 8 == 5:
            row = self.rows[self.active.pop(rng.randrange(len(self.active)))]
            row["accepts_marketing"] = not row["accepts_marketing"]
            self._delayed.append(self._event("u", row, day).labelled("late update", "deleted"))
            events.append(self._event("d", row, day).labelled("delete", "deleted"))
            events.append(Record(None, "tombstone", "deleted"))
        return events

    def _new(self, signed_up: date) -> dict[str, Any]:
        rng = self._rng
        id_ = 1001 + len(self.rows)
        self.active.append(id_)
        self.rows[id_] = {
            "customer_id": id_,
            "full_name": f"{rng.choice(_GIVEN)} {rng.choice(_FAMILY)}",
            "email": f"customer{id_}@example.com",
            "country_code": rng.choice(_COUNTRIES),
            "segment": "business" if rng.random() < 0.2 else "consumer",
            "signed_up_date": (signed_up - date(1970, 1, 1)).days,
            "accepts_marketing": rng.random() < 0.6,
        }
        return self.rows[id_]

    def _event(self, op: str, row: dict[str, Any], day: date) -> Record:
        self._position += self._rng.randint(80, 900)
        midnight = int(datetime.combine(day, time(), UTC).timestamp()) * 1000
        moment = midnight + min(self._position // 10 - 2_400_000, 86_399_999)
        return Record(
            {
                "op": op,
                "before": {"customer_id": row["customer_id"]} if op == "d" else None,
                "after": None if op == "d" else dict(row),
                "source": {"connector": "postgresql", "lsn": self._position, "ts_ms": moment},
            }
        )
