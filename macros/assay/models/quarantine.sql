{# quarantine.<feed>: the rejected records, as they came. A row of a text file is shown as a JSON object. #}
{% macro quarantine(source_name, feed) -%}
  {{- config(materialized='table', schema='quarantine', alias=feed) -}}
  {%- set fates = ref('fates_' ~ feed) -%}
  {%- set bronze = source(source_name, feed) -%}
with
rejected as (
    select * from {{ fates }}
    where _fate = 'quarantined'
),

records as (
    select _sequence, _line, _raw, _header, _cells from {{ bronze }}
)

select
    rejected._delivery,
    rejected._line,
    coalesce(records._raw, cast(to_json(map(records._header, records._cells)) as varchar)) as _raw,
    rejected._is_resolved,
    rejected._violations,
    rejected._sequence,
    rejected._ingested_at,
    rejected._version
from rejected
inner join records using (_sequence, _line)
order by rejected._sequence, rejected._line
{%- endmacro %}
