{#
  Steps 2 and 3: one row for each record, with its `_fate`. Silver, history and quarantine are
  filters on it. A deletion that a snapshot implies is a row with no fate.
#}
{% macro fates_sql(contract, staging, parents) -%}
with recursive
{{ assay.table_verdicts() if contract.is_table else assay.delivery_verdicts(contract, staging) }},

{{ assay.feed_events(contract, staging) }},

{{ assay.check_events(contract, parents) }},

valid as not materialized (
    select * from checked
    where _status = 'accepted' and _violations is null and _has_key
),

rejected as (
    select
        *,
        case when _status = 'withdrawn' then 'withdrawn' when _violations is not null then 'quarantined' else 'deleted' end as _fate
    from checked
    where _status <> 'accepted' or _violations is not null or not _has_key
),

{{ assay.rank_versions(contract) if contract.key else assay.keep_every_record(contract) }}

select
    {{ assay.identifiers(contract.columns | map(attribute='name') | list) }},
    _delivery, _line, _sequence, _ingested_at, _version, _fate, _violations, _warnings, _is_resolved,
    _is_deleted, _revision, _valid_from, _valid_to
from fates
{%- endmacro %}

{% macro keep_every_record(contract) -%}
fates as (
    select
        *,
        case when _is_replaced then '{{ 'deleted' if contract.delivery == 'snapshot' else 'superseded' }}' else 'current' end as _fate,
        cast(null as bigint) as _revision,
        cast(null as timestamptz) as _valid_to
    from valid
    union all by name
    select *, _is_replaced as _is_resolved from rejected
)
{%- endmacro %}
