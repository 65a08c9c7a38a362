{#-
  For each version of a file that is to be compared: the `earlier` versions of another period, but for a few stray
  records, and the place of a column that shows it. `pieces` are (sequence, the file's place, the version's first
  sequence, 1 to compare it). Times within an hour may be those of the export. So may a single day, which is a
  period only where no column spans one.
-#}
{% macro left_periods_sql(contract, fates, pieces, columns) -%}
with times as (
    {%- for name in columns %}
    select
        ":file" as file, ":version" as version, ":is_compared" as is_compared, {{ loop.index0 }} as place,
        cast(epoch(records.{{ assay.identifier(name) }}) as double) as moment
    from {{ fates }} as records
    inner join {{ assay.rows_of_numbers(pieces, ['_sequence', ':file', ':version', ':is_compared']) }}
        using (_sequence)
    where _fate in ('current', 'superseded') and records.{{ assay.identifier(name) }} is not null
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

moments as (
    select file, version, is_compared, place, moment, count(*) as count_at
    from times
    group by file, version, is_compared, place, moment
),

periods as (
    select
        file, version, is_compared, place, min(moment) as first_moment, max(moment) as last_moment,
        cast(sum(count_at) as bigint) as n, max(max(moment) - min(moment)) over (partition by version) as longest
    from moments
    group by file, version, is_compared, place
),

pairs as (
    select
        now.version as sequence, was.version as earlier, was.place, was.n, least(was.n, now.n) as fewest,
        was.first_moment as was_first, was.last_moment as was_last,
        now.first_moment as now_first, now.last_moment as now_last
    from periods as was
    inner join periods as now on was.file = now.file and was.place = now.place and was.version < now.version
    where now.is_compared = 1
        and (was.last_moment - was.first_moment > 3600 or (was.longest <= 3600 and was.last_moment % 86400 = 0))
),

spans as (
    select sequence, earlier, place, n, fewest, sequence as version, was_first as first_moment, was_last as last_moment
    from pairs
    union all
    select sequence, earlier, place, n, fewest, earlier, now_first, now_last from pairs
)

select distinct sequence, earlier, place, n
from spans
inner join moments using (version, place)
group by sequence, earlier, place, n, fewest, version
having 4 * sum(case when moment between first_moment and last_moment then count_at else 0 end) < fewest
{%- endmacro %}
