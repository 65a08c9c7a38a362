{#
  Steps 2 and 3: one row for each record, with its `_fate`. Silver, history and quarantine are
  filters on it. A deletion that a snapshot or a change of key implies is a row with no fate.
#}
{% macro fates_sql(contract, staging, parents) -%}
with exceptions as materialized (
    {{ assay.exceptions_sql(contract, staging, parents) | indent(4) }}
)

{{ assay.all_fates(contract, staging, 'exceptions') }}
{%- endmacro %}

{#- Most records are the only one with their key, and are current or quarantined as staging has them. -#}
{% macro all_fates(contract, staging, exceptions) -%}
{%- set names = assay.identifiers(contract.columns | map(attribute='name') | list) -%}
{%- set is_cdc = contract.delivery == 'cdc' -%}
select
    {{ names }}, _delivery, _line, _sequence, _ingested_at, _version,
    'current' as _fate, cast(null as {{ assay.violation_type() }}[]) as _violations,
    _warnings, cast(null as varchar) as _raw, cast(null as boolean) as _is_resolved, false as _is_deleted,
    cast({{ 1 if contract.key else 'null' }} as bigint) as _revision,
    {{ assay.usual_start(contract) }} as _valid_from, null as _valid_to, cast(null as boolean) as ":is_tied"
from {{ staging }} as records
anti join (select _sequence, _line from {{ exceptions }} where not ":is_invalid") using (_sequence, _line)
where records._violations is null{{ ' and _line > 0' if is_cdc }}

union all

select
    {{ names }}, _delivery, _line, _sequence, _ingested_at, _version,
    'quarantined', _violations, _warnings, _raw, false, false, null, {{ assay.usual_start(contract) }}, null, null
from {{ staging }} as records
anti join (select _sequence, _line from {{ exceptions }} where ":is_invalid") using (_sequence, _line)
where records._violations is not null

union all

select {{ names }}, {{ assay.fate_columns('abs(_line) as _line' if is_cdc else '_line') }} from {{ exceptions }}
{%- endmacro %}

{% macro fate_columns(line='_line') -%}
    _delivery, {{ line }}, _sequence, _ingested_at, _version, _fate, _violations, _warnings, _raw,
    _is_resolved, _is_deleted, _revision, _valid_from, _valid_to, ":is_tied"
{%- endmacro %}

{#-
  The fates of all other records. `pool` limits it to some keys, each with all of its records.
  `earlier` are the exceptions before this build, which may spare a look in bronze.
-#}
{% macro exceptions_sql(contract, staging, parents, pool=none, earlier=none) -%}
with recursive
{{ assay.source_of(contract).verdicts(contract, staging) }},

{{ assay.feed_events(contract, pool or staging) }},

{{ assay.check_events(contract, staging, parents) }},

{{ assay.unusual_events(contract, pool or staging) }},

valid as not materialized (
    select * from unusual
    where _status = 'accepted' and _violations is null and _has_key
),

rejected as (
    select
        *,
        case
            when _status = 'withdrawn' then 'withdrawn'
            when _violations is not null then 'quarantined'
            when _is_deleted then 'deleted'
            else 'duplicate'
        end as _fate
    from unusual
    where _status <> 'accepted' or _violations is not null or not _has_key
),

{{ assay.rank_versions(contract) if contract.key else assay.keep_every_record(contract) }},

{{ assay.missing_texts(contract, earlier) }}

select
    {{ assay.identifiers(contract.columns | map(attribute='name') | list) }},
    {{ assay.fate_columns() }}, ":is_invalid", ":is_orphan"
from (
    select
        * exclude (_raw, _is_resolved),
        case when _fate = 'quarantined' then coalesce(_raw, ":text") end as _raw,
        case when _fate = 'quarantined' and _status = 'accepted' and ":is_given_up" then true else _is_resolved end
            as _is_resolved
    from fates
    left join texts using (_sequence, _line)
)
{%- endmacro %}

{% macro unusual_events(contract, pool) -%}
{%- set rejects_ties, source = contract.duplicate_keys == 'quarantine', assay.source_of(contract) -%}
{%- set is_given_up = '(":is_dismissed"%s)' % (' or ' ~ assay.is_past() if source.is_table else '') -%}
{%- if contract.key -%}
recurring as materialized (
    {{ assay.keys_that_recur(contract, pool) | indent(4) }}
),

{% endif -%}
{{ 'unusual_or_tied' if rejects_ties else 'unusual' }} as materialized (
    select checked.*, {{ is_given_up }} as ":is_given_up"
    from checked
    left join ({{ source.dismissed(contract) | indent(8) }}) as dismissed using (_sequence, _line)
    {%- if contract.key %}
    left join recurring on {{ assay.same_key(contract, 'checked', 'recurring') }}
    {%- endif %}
    where case when ":is_invalid" then {{ is_given_up }} else not _has_key end
        or {{ '(_has_key and ":recurs") or ' if contract.key }}":is_orphan"
        or _status <> 'accepted' or _is_deleted or _is_replaced
        {{- {'snapshot': ' or _valid_from <> _ingested_at', 'cdc': ' or ":is_settled"'}.get(contract.delivery, '') }}
)
{{- ',\n\n' ~ assay.reject_ties(contract, 'unusual_or_tied') if rejects_ties }}
{%- endmacro %}

{% macro keep_every_record(contract) -%}
{%- set replaced = 'deleted' if contract.delivery == 'snapshot' else 'superseded' -%}
fates as (
    select
        *,
        case when _is_deleted then 'deleted' when _is_replaced then '{{ replaced }}' else 'current' end as _fate,
        cast(null as bigint) as _revision,
        cast(null as timestamptz) as _valid_to,
        false as ":is_tied"
    from valid
    union all by name
    select *, _is_replaced as _is_resolved from rejected
)
{%- endmacro %}
