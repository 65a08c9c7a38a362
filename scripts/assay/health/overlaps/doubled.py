"""With no key: deliveries that have the records of earlier ones."""

from collections.abc import Iterator
from itertools import groupby

from assay.bronze.revisions import corrects
from assay.health.overlaps.feed import Feed, called
from assay.health.state import Oddity

_SAMPLE = 200
_LEAST = 3
_LEAST_FROM_MANY = 10


def find(feed: Feed, wanted: set[int]) -> Iterator[Oddity]:
    shares = [
        (one.sequence, round(min(1, _SAMPLE / one.rows_landed), 9))
        for one in list(feed.standing.values())[1:]
        if one.sequence in wanted and one.rows_landed >= _LEAST
    ]
    found = feed.ask("doubled_records_sql", shares) if shares else []
    doubled = set()
    for sequence, group in groupby(found, key=lambda row: row["sequence"]):
        rows, one = list(group), feed.standing[sequence]
        total, matched = sum(row["n"] for row in rows), [r for r in rows if r["earlier"]]
        if not matched:
            continue
        most = max(matched, key=lambda row: (row["n"], row["earlier"]))
        earlier, seconds = feed.standing[most["earlier"]], sum(r["seconds"] for r in matched)
        if most["n"] >= max(_LEAST, total / 2):
            count, source = most["n"], called(earlier, one)
            step = f"If it takes the place of that: {feed.withdraw(earlier)}"
            if corrects(earlier.name, one.name):
                step = f"If that takes its place: {feed.withdraw(one)}"
            elif earlier.sequence in doubled:
                step = "If each file is the whole table, set `delivery: snapshot`."
            doubled.add(sequence)
        elif seconds >= max(_LEAST_FROM_MANY, 0.9 * total):
            count, source = seconds, f"{called(earlier, one)} and others"
            step = "If it is too many, `assay withdraw` takes it out."
        else:
            continue
        part = f"{count:,} of its {total:,}"
        part = part if one.rows_landed <= _SAMPLE else f"about {count / total:.0%} of its"
        text = f"{one.name} has {part} records in common with {source}, so silver has them twice"
        yield feed.oddity(one, text, step)
