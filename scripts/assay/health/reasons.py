"""Why a feed's records are in quarantine, down to the parent's violation behind an orphan."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from assay.contracts import macros
from assay.contracts.contract import Contract
from assay.contracts.privacy import shown_columns, shown_value
from assay.core.sql import identifier, literal
from assay.core.wording import counted, shortened
from assay.engines.engine import Engine
from assay.engines.relation_names import RelationNames
from assay.health.state import Cause, Reason, Sample

UNRESOLVED = "_fate = 'quarantined' and not coalesce(_is_resolved, false)"
_COUNT_SAMPLES = 3
_MOST_UNKNOWN_FIELDS = 20
_MOST_CAUSES = 3
_NUMBERS = "[0-9]+"
_OTHER_CAUSES = " (some have another cause, which quarantine gives)"


class DeliveryReason(NamedTuple):
    """A reason, within one delivery."""

    sequence: int
    reason: Reason
    count_ever: int
    """With the records that have been resolved since."""


class Judged(NamedTuple):
    """The feeds of a build."""

    engine: Engine
    contracts: Mapping[str, Contract]
    built: RelationNames


def reasons_by_delivery(judged: Judged, feed: str) -> list[DeliveryReason]:
    """Newest delivery first. A hold is a matter of its delivery, and is not among them."""
    rows = judged.engine.rows(f"""
        with violations as not materialized ({_violations_in(judged.built.fates(feed))}),
        named as (
            select field as common from violations where rule = 'unknown_field' and is_open
                and not regexp_matches(field, '\\S@\\S+[.]')
            group by field order by count(*) desc, field limit {_MOST_UNKNOWN_FIELDS}
        )
        select
            _sequence, any_value(_delivery), is_warning, rule,
            case when rule <> 'unknown_field' or common is not null then field end as known,
            arg_min(message, _line) filter (is_open), count(distinct _line),
            count(distinct _line) filter (is_open) as count_open,
            min_by((_line, left(value, 100)), _line, {_COUNT_SAMPLES}) filter (is_open),
            min(cause) filter (is_open) <> max(cause) filter (is_open)
        from (
            select *, case when rule = 'malformed'
                then regexp_replace(message, '{_NUMBERS}', '', 'g') end as cause
            from violations
        )
        left join named on common = field
        where rule <> 'delivery_held'
        group by _sequence, is_warning, rule, known
        having count_open > 0
        order by _sequence desc, rule, known
    """)
    shown, found = shown_columns([judged.contracts[feed]], judged.contracts), []
    for sequence, delivery, is_warning, rule, field, message, *more in rows:
        count_ever, count, places, has_other_causes = more
        samples = [
            Sample(delivery=delivery, line=line, value=shown_value(shown, rule, field, value))
            for line, value in dict(places).items()
        ]
        reason = Reason(
            rule=rule,
            field=shortened(field, 80) if field and rule == "unknown_field" else field,
            is_warning=is_warning,
            message=(
                "yet other fields are not in the contract"
                if rule == "unknown_field" and field is None
                else shortened(message, 400) + _OTHER_CAUSES * bool(has_other_causes)
            ),
            count=count,
            samples=samples,
        )
        found.append(DeliveryReason(sequence, reason, count_ever))
    return found


def merged(by_delivery: Iterable[DeliveryReason]) -> list[Reason]:
    """Over deliveries, commonest first."""
    found: dict[object, Reason] = {}
    for _, reason, _ in by_delivery:
        key = reason.is_warning, reason.rule, reason.field
        if (first := found.setdefault(key, reason)) is not reason:
            samples = (first.samples + reason.samples)[:_COUNT_SAMPLES]
            changes = {"count": first.count + reason.count, "samples": samples}
            causes = {re.sub(_NUMBERS, "", one.message) for one in (first, reason)}
            if reason.rule == "malformed" and len(causes) > 1:
                changes["message"] = first.message.removesuffix(_OTHER_CAUSES) + _OTHER_CAUSES
            found[key] = first.model_copy(update=changes)
    return sorted(found.values(), key=lambda r: (r.is_warning, -r.count, r.field or "", r.rule))


def with_causes(judged: Judged, feed: str, reason: Reason) -> Reason:
    if reason.rule != "references" or reason.field is None:
        return reason
    orphans = f"""
        select value, count(*) as n from ({_violations_in(judged.built.fates(feed))})
        where is_open and rule = 'references' and field = {literal(reason.field)} group by value
    """
    found = sorted(_causes(judged, feed, reason.field, orphans), key=lambda one: (-one[0], one[1]))
    causes = [
        Cause(count=n, text=f"{counted(n, 'record')} refer{'s' * (n == 1)} to {parent}")
        for n, parent in found[:_MOST_CAUSES]
    ]
    return reason.model_copy(update={"causes": causes})


def _violations_in(fates: str) -> str:
    return " union all ".join(
        f"""
        select _sequence, _delivery, _line, {is_warning} as is_warning,
            not coalesce(_is_resolved, false) as is_open,
            unnest({column}, recursive := true)
        from {fates} where {condition}
        """
        for is_warning, column, condition in [
            (False, "_violations", "_fate = 'quarantined'"),
            (True, "_warnings", "_fate = 'current' and _warnings is not null"),
        ]
    )


def _causes(judged: Judged, feed: str, field_name: str, orphans: str) -> Iterator[tuple[int, str]]:
    """How many records refer to each kind of missing parent. `orphans` gives each missing `value`,
    and the count `n` of records that refer to it."""
    engine, contracts, built = judged
    reference = next(one for one in contracts[feed].all_references if one.field == field_name)
    parent, member = reference.parent, " and ".join(reference.parent_columns)
    a_member = f"{'an' if member[0].lower() in 'aeio' else 'a'} {member}"
    value = macros.joined_values_sql(list(map(identifier, reference.parent_columns)))
    if parent not in contracts:
        [(count,)] = engine.rows(f"select sum(n) from ({orphans})")
        yield count, f"{a_member} that is not in the seed {parent}"
        return
    blamed = f"""
        select any_value(n) as n, arg_max(_violations[1], (_sequence, _line)) as violation
        from ({orphans}) as orphans
        left join (
            select cast({value} as varchar) as value, _violations, _sequence, _line
            from {built.fates(parent)} where _fate = 'quarantined'
        ) using (value)
        group by value
    """
    for rule, field, message, count in engine.rows(
        "select violation.rule, violation.field, min(violation.message), sum(n) "
        f"from ({blamed}) group by all"
    ):
        if rule == "references" and parent != feed:
            further = f"""
                select violation.value, sum(n) as n from ({blamed})
                where violation.rule = 'references' and violation.field = {literal(field)}
                group by all
            """
            for n, missing in _causes(judged, parent, field, further):
                yield n, f"{a_member} whose record in {parent} refers to {missing}"
        elif rule:
            violation = shortened(f"{field} {message}" if field else message, 200)
            yield count, f"{a_member} whose record in {parent} is quarantined: {violation}"
        else:
            yield count, f"{a_member} that {parent} has never delivered"
