{#
  What an accepted delivery does to the records of earlier ones, where that may not be meant. The end of a build
  asks these of a feed's fates, for the few deliveries that may have done so.
#}

{#-
  With no key: for the sampled records of each delivery, the `earlier` delivery that last had the same values.
  A record that recurs within either has none, since such values may well recur. `shares` are (sequence, share).
-#}
{% macro doubled_records_sql(contract, fates, shares) -%}
with sampled as (
    select _sequence, {{ assay.hash_of_record(contract) }} as row_hash
    from {{ fates }} as records
    inner join {{ assay.rows_of_numbers(shares, ['_sequence', ':share']) }} using (_sequence)
    where _fate = 'current' and _sequence >= {{ shares | map('first') | min }}
        and abs(_line) * 2654435761 % 4294967296 < 4294967296 * cast(":share" as double)
),

places as (
    select row_hash, _sequence, count(*) as n
    from (select _sequence, {{ assay.hash_of_record(contract) }} as row_hash from {{ fates }} where _fate = 'current')
    semi join sampled using (row_hash)
    group by row_hash, _sequence
),

compared as (
    select
        row_hash, _sequence,
        case when n = 1 and lag(n) over by_value = 1 then lag(_sequence) over by_value end as earlier,
        row_number() over by_value = 2 as is_second
    from places
    window by_value as (partition by row_hash order by _sequence)
)

select _sequence as sequence, earlier, count(*) as n, count(*) filter (is_second) as seconds
from sampled
inner join compared using (row_hash, _sequence)
group by _sequence, earlier
{%- endmacro %}

{#-
  How many keys have the values of one of the `late` deliveries, though the file with their last date has others,
  and that file. `pieces` are (sequence, the place of its comparison, date as a number). With `only_ties`, records
  that latest_by tells apart are not compared.
-#}
{% macro set_back_keys_sql(contract, fates, late, pieces, only_ties) -%}
{%- set latest_by = contract.latest_by and assay.identifier(contract.latest_by) -%}
with touched as (
    select {{ assay.identifiers(contract.key) }} from {{ fates }}
    where _fate = 'current' and _sequence in ({{ late | join(', ') }})
),

versions as (
    select *, {{ assay.hash_of_record(contract) }} as ":hash"
    from (select records.* from {{ fates }} as records semi join touched
        on {{ assay.same_key(contract, 'records', 'touched') }}) as records
    inner join {{ assay.rows_of_numbers(pieces, ['_sequence', ':place', ':date']) }} using (_sequence)
    where _fate not in ('quarantined', 'withdrawn')
),

compared as (
    select
        _sequence, _fate, ":place", first_value(":date") over by_date > ":date" as is_older,
        first_value(_sequence) over by_date as newest, first_value(":hash") over by_date <> ":hash" as differs
    from versions
    window by_date as (
        partition by ":place", {{ assay.identifiers(contract.key) }}{{ ', ' ~ latest_by if latest_by and only_ties }}
        order by ":date" desc, {{ latest_by ~ ' desc nulls last, ' if latest_by }}_sequence desc, _line desc
    )
)

select _sequence as sequence, ":place" as place, max(newest) as earlier, count(*) as n
from compared
where _fate = 'current' and differs and is_older and _sequence in ({{ late | join(', ') }})
group by _sequence, ":place"
{%- endmacro %}

{#-
  For each file whose last version lacks keys that silver keeps: how many, from which delivery, how many keys its
  earlier versions had, and how many of those it has. `pieces` are (sequence, the file's place, 1 if it is of the
  last version).
-#}
{% macro dropped_keys_sql(contract, fates, pieces) -%}
with keys_of_files as (
    select
        ":place" as place, max(":is_last") as is_kept, min(":is_last") as is_new,
        max(_sequence) filter (_fate = 'current') as live_in
    from {{ fates }} as records
    inner join {{ assay.rows_of_numbers(pieces, ['_sequence', ':place', ':is_last']) }} using (_sequence)
    where _fate <> 'withdrawn'
    group by ":place", {{ assay.identifiers(contract.key, 'records') }}
),

files as (
    select
        place, count(*) as count_before, sum(is_kept) as count_kept,
        count(live_in) filter (is_kept = 0) as n, max(live_in) filter (is_kept = 0) as sequence
    from keys_of_files
    where is_new = 0
    group by place
)

select * from files where n > 0
{%- endmacro %}

{#- The pairs of versions that have the same records. `pieces` are (sequence, the pair's place, 1 or -1). -#}
{% macro same_records_sql(contract, fates, pieces) -%}
with balances as (
    select ":place" as place, sum(":side") as balance, max(_sequence) as sequence
    from {{ fates }}
    inner join {{ assay.rows_of_numbers(pieces, ['_sequence', ':place', ':side']) }} using (_sequence)
    where _fate is not null
    group by ":place", {{ assay.hash_of_record(contract) }}
)

select place, max(sequence) as sequence from balances group by place having bool_and(balance = 0)
{%- endmacro %}

{% macro hash_of_record(contract) -%}
  {%- set types = {} -%}
  {%- for column in contract.columns %}{% do types.update({column.name: column.type.sql | upper}) %}{% endfor -%}
  {{ assay.row_hash(types) }}
{%- endmacro %}

{% macro rows_of_numbers(rows, names) -%}
  (values {% for row in rows %}({{ row | join(', ') }}){{ ', ' if not loop.last }}{% endfor %})
    as listed({{ assay.identifiers(names) }})
{%- endmacro %}
