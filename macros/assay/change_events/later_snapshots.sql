{#
  A connector that has lost its place reads the whole table again, and never sends the deletes that it missed.
  The rows of one such snapshot share a position. Those of an incremental one have none, and miss nothing.
#}
{% macro timed_events(contract, staging) -%}
events as not materialized (
    select
        {{ assay.identifiers(contract.key) }}, _delivery, _sequence, _order, _has_key, ":event".is_read as ":is_read",
        coalesce(":event".sent_us, ":event".changed_us) as ":at"
    from {{ staging }}
    where _sequence in (
        select sequence from {{ assay.delivery_log() }}
        where feed = {{ assay.literal(contract.feed) }} and decision is distinct from 'withdraw'
    )
)
{%- endmacro %}

{#-
  The first delivery of the last snapshot, and when that began. No row if no event is older, or if
  the last read has its position to itself, which says nothing of where its snapshot began.
-#}
{% macro later_snapshot_sql(contract, staging) -%}
with
{{ assay.timed_events(contract, staging) }}

select delivery, since
from (
    select arg_min(_delivery, _sequence) as delivery, min(":at") as since, count(*) as count_rows
    from events
    where ":is_read" and _order <> '' and ":at" is not null
    group by _order
    order by since desc
    limit 1
)
where count_rows > 1 and since > (select min(":at") from events)
{%- endmacro %}

{#- Counts the keys in silver that have had no event, good or bad, since then. -#}
{% macro missed_keys_sql(contract, staging, fates, since) -%}
with
{{ assay.timed_events(contract, staging) }}

select count(*)
from (select * from {{ fates }} where _fate = 'current') as live
anti join (select * from events where _has_key and coalesce(":at" >= {{ since }}, true)) as later
    on {{ assay.same_key(contract, 'live', 'later') }}
{%- endmacro %}
