"""The lines about feeds and deliveries that end a build."""

import shlex
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from assay.wording import counted

_MOST_DELIVERIES = 10


def feed_lines(connection: DuckDBPyConnection) -> Iterator[str]:
    ledger = connection.execute(
        "select feed, rows_current, rows_quarantined, rows_unresolved, rows_warned, "
        "quarantined_percent, max_quarantined_percent from audit.ledger order by feed"
    ).fetchall()
    for feed, current, quarantined, unresolved, warned, percent, limit in ledger:
        line = f"{feed}: {current:,} in silver"
        if warned:
            line += f" ({warned:,} with warnings)"
        line += f", {quarantined:,} in quarantine"
        if quarantined:
            line += f" ({unresolved:,} unresolved, {round(percent, 2):g}%)"
        if limit is not None and percent > limit:
            line += f", above its max_quarantined_percent of {limit:g}"
        yield f"{line}."
    if any(row[3] or row[4] for row in ledger):
        yield 'To see why: assay query --build "select * from audit.violations"'


def delivery_lines(connection: DuckDBPyConnection) -> Iterator[str]:
    newest = connection.execute(
        "select feed, delivery, reason from audit.deliveries where status = 'accepted' "
        "qualify sequence = max(sequence) over (partition by feed) and decision is null "
        "and reason is not null order by feed"
    ).fetchall()
    yield from (f"{feed}: {delivery} {remark}." for feed, delivery, remark in newest)

    waiting = connection.execute(
        "select feed, delivery, status, reason from audit.deliveries where needs_action "
        "order by sequence desc"
    ).fetchall()
    for feed, delivery, status, reason in reversed(waiting[:_MOST_DELIVERIES]):
        verb, command = (
            ("let it through", "release") if status == "held" else ("dismiss it", "withdraw")
        )
        yield (
            f"{feed}: {delivery} is {status}: {reason}. "
            f"To {verb}: assay {command} {feed} {shlex.quote(delivery)} --reason ..."
        )
    if len(waiting) > _MOST_DELIVERIES:
        more = counted(len(waiting) - _MOST_DELIVERIES, "earlier file")
        yield f"audit.deliveries lists {more} held or refused."
