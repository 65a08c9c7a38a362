{# quarantine.<feed>: the rejected records, as they came. A row of a text file is shown as a JSON object. #}
{% macro quarantine(source_name, feed) -%}
  {{- assay.place('table', 'quarantine', feed) -}}
  {%- set fates = ref('fates_' ~ feed) -%}
  {%- set bronze, staging = source(source_name, feed), ref('stg_' ~ feed) -%}
  {%- set is_table = execute and assay.contract_tables() | selectattr('feed', 'eq', feed) | selectattr('is_table') | list -%}
with
rejected as (
    select * from {{ fates }}
    where _fate = 'quarantined'
),

records as (
    {%- if is_table %}
    select _sequence, _line, _raw from {{ staging }}
    {%- else %}
    select _sequence, _line, _raw, _header, _cells from {{ bronze }}
    {%- endif %}
)

select
    rejected._delivery,
    rejected._line,
    {{ 'records._raw' if is_table else 'coalesce(records._raw, cast(to_json(map(records._header, records._cells)) as varchar))' }} as _raw,
    rejected._is_resolved,
    rejected._violations,
    rejected._sequence,
    rejected._ingested_at,
    rejected._version
from rejected
inner join records using (_sequence, _line)
order by rejected._sequence, rejected._line
{%- endmacro %}
