"""What one build changed: the verdicts on earlier records, and the keys of a snapshot feed."""

from typing import NamedTuple

from assay.core.sql import literal
from assay.engines.engine import Engine
from assay.health.state import KeyChange


class Verdicts(NamedTuple):
    """Which of a feed's records were quarantined or withdrawn before this build."""

    last_sequence: int
    left_out: object
    has_rejects: bool


def earlier_verdicts(engine: Engine, fates: str) -> Verdicts | None:
    left_out = engine.copy(
        f"select _sequence, _line, _fate = 'quarantined' as was_quarantined from {fates} "
        "where _fate in ('quarantined', 'withdrawn')"
    )
    if left_out is None:
        return None
    [(last, has_rejects)] = engine.rows(
        f"select max(_sequence), bool_or(_fate = 'quarantined') from {fates}"
    )
    return Verdicts(last, left_out, bool(has_rejects)) if last else None


def count_moved(engine: Engine, fates: str, earlier: Verdicts) -> tuple[int, int]:
    """How many of the earlier records are newly rejected, and how many have left quarantine."""
    engine.name_copy("assay_left_out", earlier.left_out)
    [(rejected, recovered)] = engine.rows(f"""
        with rejected as (
            select _sequence, _line, _fate from {fates}
            where _fate in ('quarantined', 'withdrawn')
                and _sequence <= {earlier.last_sequence}
        )
        select count(*) filter (_fate = 'quarantined' and was_quarantined is null),
            count(*) filter (_fate is null and was_quarantined)
        from rejected full join assay_left_out using (_sequence, _line)
    """)
    return rejected, recovered


def key_change(engine: Engine, feed: str, fates: str, deliveries: str) -> KeyChange | None:
    """What the snapshots that this build was the first to accept did to silver."""
    is_new = f"""in (
        select log.ingested_at from {deliveries} as judged
        inner join bronze._deliveries as log using (sequence)
        where log.feed = {literal(feed)} and judged.status = 'accepted' and not was_accepted
    )"""
    [(first, later, deleted, back)] = engine.rows(f"""
        with versions as not materialized (
            select _revision, _is_deleted, _valid_from, _valid_to
            from {fates} where _revision is not null
        )
        select
            count(*) filter (_revision = 1 and not _is_deleted),
            count(*) filter (_revision > 1 and not _is_deleted),
            count(*) filter (_revision > 1 and _is_deleted),
            (select count(*) from versions where _is_deleted and _valid_to {is_new})
        from versions where _valid_from {is_new}
    """)
    found = KeyChange(added=first + back, changed=later - back, deleted=deleted)
    return found if first or later or deleted else None
