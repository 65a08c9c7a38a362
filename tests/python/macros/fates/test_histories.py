"""Over random histories, an incremental build equals a full rebuild and the model in plain Python.

`make test-long` runs 200 of them.
"""

import os
import random
import shutil
import tempfile
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from support.marts import SlicedMart
from support.model import Feed, is_cut
from support.quick import QuickSandbox
from support.sandbox import column, json_lines
from support.searching import places_with

pytestmark = pytest.mark.slow

MODES = ["latest_by", "arrival", "keyless", "snapshot", "keyless snapshot", "cdc"]
HISTORIES_PER_MODE = -(-int(os.environ.get("ASSAY_TEST_HISTORIES", "6")) // len(MODES))
RULES = {
    "maximum": [2, 3, 4],
    "min_rows": [0, 2, 3],
    "max_invalid_percent": [30, 60, 100],
    "max_drop_percent": [20, 50, 100],
    "resent": ["replace", "append"],
}


HOUSEKEEPING = [
    (shutil.move, "archive/{stem}{suffix}"),
    (shutil.move, "processed/2025/{stem}{suffix}"),
    (shutil.copy, "backup/{stem}{suffix}"),
    (shutil.copy2, "Archive/old/{stem}{suffix}"),
    (os.symlink, "0-link-to-{stem}{suffix}"),
    (lambda file, link: link.symlink_to(file.parent), "here"),
]


MARTS = [
    SlicedMart("by_key", "select id, v from {{ assay.changed('silver.child') }}", "id"),
    SlicedMart(
        "by_group",
        "select v % 3 as third, count(*), sum(id) from {{ assay.changed('silver.parent', 'v % 3') }} group by 1",
        "third",
    ),
    SlicedMart(
        "joined",
        """select parent.id, parent.v, count(child.id) as count_children
        from {{ assay.changed('silver.parent') }} as parent
        left join {{ assay.changed('silver.child', 'v') }} as child on child.v = parent.id group by all""",
        "id",
    ),
]


class World:
    """A parent feed and a child whose v refers to it, both in a project and in the model."""

    def __init__(self, folder, rng, parent_mode):
        self.box = QuickSandbox(folder)
        self.rng = rng
        self.feeds = {"parent": Feed(parent_mode), "child": Feed(rng.choice(MODES))}
        self.files = {"parent": {}, "child": {}}
        self.unfinished = {"parent": {}, "child": {}}
        for name in self.feeds:
            self.write_contract(name)

    def write_contract(self, name):
        feed, rules = self.feeds[name], self.feeds[name].rules
        of_v = {key: rules[key] for key in rules.keys() & {"maximum"}}
        of_v |= {"references": "parent.id"} if name == "child" else {}
        columns = [column("id", "integer"), column("v", "integer", **of_v)]
        columns += [] if feed.mode == "cdc" else [column("t", "integer")]
        keys = {key: rules[key] for key in rules.keys() & {"max_invalid_percent", "resent"}}
        keys["volume"] = {
            key: rules[key] for key in rules.keys() & {"min_rows", "max_drop_percent"}
        }
        keys["delivery"] = (
            "snapshot" if feed.is_snapshot else "cdc" if feed.mode == "cdc" else "changes"
        )
        keys |= {"key": ["id"]} if feed.is_keyed else {}
        keys |= {"latest_by": "t"} if feed.mode == "latest_by" else {}
        self.box.contract(name, columns, **keys)

    def some_rows(self, feed, count):
        rng = self.rng

        def sometimes(value, odd, chance):
            return odd if rng.random() < chance else value

        rows = []
        for _ in range(count):
            id_, v = (
                sometimes(rng.randint(1, 4), "x", 0.05),
                sometimes(rng.randint(1, 4), "x", 0.08),
            )
            if feed.mode == "cdc":
                rows.append((id_, sometimes(v, None, 0.25), rng.randint(1, 9)))
            else:
                rows.append(
                    (
                        id_,
                        v,
                        sometimes(rng.randint(1, 3), rng.choice(["x", ""]), 0.2)
                        if feed.mode == "latest_by"
                        else 1,
                    )
                )
        return rows

    def deliver(self, name):
        """A new file, a copy or near copy of an old one, or an old one grown or rewritten."""
        rng, feed, files = self.rng, self.feeds[name], self.files[name]
        finished = sorted(files.keys() - self.unfinished[name].keys())
        old = rng.choice(finished) if finished else None
        kind = (
            rng.choice(["new", "new", "near", "near", "copy", "grow", "rewrite"]) if old else "new"
        )
        landed = [delivery.rows for delivery in feed.deliveries if delivery.name == old]
        if kind == "rewrite" and landed and any(map(is_cut, landed[-1])):
            kind = "grow"  # The model has no bytes, to tell a finished line from another.
        number = rng.randint(0, 99) if rng.random() < 0.1 else 100 + len(files)
        file = (
            old
            if kind in {"grow", "rewrite"}
            else f"{number:03d}.{'jsonl' if feed.mode == 'cdc' else 'csv'}"
        )
        if kind in {"new", "rewrite"}:
            rows = self.some_rows(feed, rng.randint(0, 5))
        elif kind == "near":
            rows = [row for row in files[finished[-1]] if rng.random() < 0.7] + self.some_rows(
                feed, rng.randint(0, 2)
            )
            rng.shuffle(rows)
        else:
            rows = files[old] + self.some_rows(feed, rng.randint(1, 2) if kind == "grow" else 0)
        if file in self.unfinished[name]:
            return
        if rows and rows != files.get(file) and kind != "copy" and rng.random() < 0.25:
            count_whole = len(files[file]) if kind == "grow" else 0
            at = rng.randrange(count_whole, len(rows))
            if kind != "rewrite" and rows[at][2] != "":
                self.unfinished[name][file] = rows
                rows = [*rows[:at], half_written(rows[at], feed.mode, rng)]
        self.write(name, file, rows)

    def write(self, name, file, rows):
        mode = self.feeds[name].mode
        if rows != self.files[name].get(file):
            self.files[name][file] = rows
            lines = [row[3] if is_cut(row) else as_line(row, mode) for row in rows]
            self.box.deliver(name, file, "".join(["id,v,t\n"] * (mode != "cdc") + lines))

    def finish(self, name):
        """The writers that paused in mid-line go on."""
        while self.unfinished[name]:
            self.write(name, *self.unfinished[name].popitem())

    def tidy(self, name):
        """Moves, copies or links a file that has landed as it now stands."""
        rng, folder = self.rng, self.box.project.landing / name
        present = [file for file in sorted(self.files[name]) if (folder / file).is_file()]
        if not present:
            return
        file = folder / rng.choice(present)
        act, place = rng.choice(HOUSEKEEPING)
        target = folder / place.format(stem=file.stem, suffix=file.suffix)
        if not (target.exists() or target.is_symlink()):
            target.parent.mkdir(parents=True, exist_ok=True)
            act(file, target)

    def edit(self, name):
        feed = self.feeds[name]
        rule = self.rng.choice(
            [rule for rule in RULES if rule != "resent" or feed.mode == "keyless"]
        )
        feed.rules[rule] = self.rng.choice(RULES[rule])
        self.write_contract(name)

    def decide(self, name):
        if landed := self.feeds[name].landed:
            delivery = self.rng.choice(landed)
            delivery.decision = self.rng.choice(["release", "withdraw"])
            sequence = self.sequences(name)[delivery.number]
            self.box.decide(delivery.decision, name, delivery.name, "--sequence", str(sequence))

    def sequences(self, name):
        return [sequence for (sequence,) in self.logged(name, "sequence")]

    def logged(self, name, columns):
        own = f"feed = '{name}' and not is_copy"
        return self.box.rows(
            f"select {columns} from audit.deliveries where {own} order by sequence"
        )

    def build_and_compare(self):
        self.box.build()
        parents = None
        for name, feed in self.feeds.items():
            feed.land_all(self.files[name])
            expected = feed.build(parents)
            self.compare(name, expected)
            parents = expected.members
        for mart in MARTS:
            if self.rng.random() < 0.8:  # Or else this build fails before it, or leaves it out.
                said = mart.build(self.box.connection)
                assert said.startswith(("redid", "whole: first build")), said
                assert mart.rows(self.box.connection) == mart.rebuilt_rows(self.box.connection)

    def compare(self, name, expected):
        box = self.box
        assert self.logged(name, "delivery, status") == expected.statuses
        numbers = {sequence: number for number, sequence in enumerate(self.sequences(name))}
        fates = box.rows(
            f"select _sequence, _line, _fate from staging._fates_{name} where _fate is not null"
        )
        assert {(numbers[sequence], line): fate for sequence, line, fate in fates} == expected.fates
        counts = Counter(expected.fates.values()) + Counter(landed=len(expected.fates))
        assert box.ledger(name) == counts
        assert box.silver(name, "id, v") == expected.silver
        rejected = box.rows(
            f"select _sequence, _line, [v.rule for v in _violations], _is_resolved from quarantine.{name}"
        )
        assert {
            (numbers[s], line): (set(rules), done) for s, line, rules, done in rejected
        } == expected.rules
        if self.feeds[name].is_keyed:
            history = box.rows(
                f"select id, v, _is_deleted, _valid_to is null from silver.{name}_history"
            )
            assert Counter(history) == expected.history

    def everything(self):
        relations = self.box.rows(
            "select table_schema || '.' || table_name from information_schema.tables "
            "where table_schema in ('silver', 'quarantine', 'audit')"
        )
        return {name: self.box.rows(f"select * from {name} order by all") for (name,) in relations}


def as_line(row, mode):
    return json_lines(as_event(*row)) if mode == "cdc" else ",".join(map(str, row)) + "\n"


def half_written(row, mode, rng):
    """Either a record with an empty last cell, or no record at all."""
    line = as_line(row, mode)
    if mode != "cdc" and rng.random() < 0.6:
        return *row[:2], "", line[:4]
    return "x", "x", "x", line[: rng.choice([1, 3]) if mode != "cdc" else rng.randint(8, 20)]


def as_event(id_, v, lsn):
    change = (
        {"op": "d", "before": {"id": id_}}
        if v is None
        else {"op": "u", "after": {"id": id_, "v": v}}
    )
    return change | {"source": {"lsn": lsn}}


@pytest.mark.parametrize("mode", MODES)
def test_incremental_equals_rebuild_equals_model(mode):
    @seed(MODES.index(mode))
    @settings(
        max_examples=HISTORIES_PER_MODE,
        deadline=None,
        database=None,
        suppress_health_check=HealthCheck,
    )
    @given(rounds=st.integers(3, 6), rng=st.randoms(use_true_random=True))
    def check(rounds, rng):
        with tempfile.TemporaryDirectory() as folder:
            world = World(folder, rng, mode)
            for _ in range(rounds):
                for name in world.feeds:
                    for _ in range(rng.randint(0, 2)):
                        world.tidy(name)
                    if rng.random() < 0.7:
                        world.finish(name)
                    steps = [world.deliver, world.edit, world.decide]
                    for step in rng.choices(steps, [6, 2, 2], k=rng.randint(0, 4)):
                        step(name)
                if rng.random() < 0.15:
                    world.box.forget()
                world.build_and_compare()

            incremental = world.everything()
            shutil.rmtree(world.box.project.landing, ignore_errors=True)
            world.box.forget()
            world.box.build()
            assert world.everything() == incremental

    check()


@pytest.mark.parametrize("mode", ["latest_by", "arrival", "snapshot", "cdc"])
def test_erasures_in_a_random_history_change_nothing_but_the_persons_values(mode, tmp_path):
    """The same history is run twice, and in one people are erased along the way."""
    rng = random.Random(mode)
    plain, erased = (QuickSandbox(tmp_path / name) for name in ("plain", "erased"))
    columns = [column("id", "integer"), column("v", "integer", maximum=3), column("t", "integer")]
    columns.append(column("email", "varchar", pii=True, required=True, format="email"))
    keys = {
        "key": ["id"],
        "drift": "off",
        "volume": {"max_drop_percent": 100},
        "max_invalid_percent": 100,
    }
    keys |= (
        {"latest_by": "t"}
        if mode == "latest_by"
        else {}
        if mode == "arrival"
        else {"delivery": mode}
    )
    gone = set()
    for box in (plain, erased):
        box.contract("f", columns, **keys)
    for round_ in range(2 + 2 * HISTORIES_PER_MODE):
        rows = [
            {"id": id_, "v": rng.randint(1, 4), "t": rng.randint(1, 9)}
            | {
                "email": f"person{id_}{'@' if id_ in gone or rng.random() < 0.7 else '#'}example.com"
            }
            for id_ in rng.sample(range(1, 7), 5)
        ]
        events = [{"op": "u", "after": row, "source": {"lsn": 10 * round_}} for row in rows]
        for box in (plain, erased):
            box.deliver("f", f"{round_:03}.jsonl", json_lines(*(events if mode == "cdc" else rows)))
            box.build()
        if rng.random() < 0.7:
            gone.add(id_ := rows[0]["id"])
            assert erased.assay("erase", "f", f"id={id_}", "--reason", "a test").code == 0
            if rng.random() < 0.3:
                erased.forget()
            erased.build()
        assert erased.silver("f", "id, v, t") == plain.silver("f", "id, v, t")
        assert erased.ledger("f").get("current") == plain.ledger("f").get("current")
        assert places_with(erased.project.warehouse, *(f"person{id_}" for id_ in gone)) == []
    assert gone
