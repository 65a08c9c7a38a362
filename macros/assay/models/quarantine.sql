{# quarantine.<feed>: the rejected records, as they came. #}
{% macro quarantine(source_name, feed) -%}
  {{- assay.place('assay_view', 'quarantine', feed) -}}
  {{- assay.quarantine_sql(ref('fates_' ~ feed)) }}
{%- endmacro %}

{% macro quarantine_sql(fates) -%}
select _delivery, _line, _raw, _is_resolved, _violations, _sequence, _ingested_at, _version
from {{ fates }}
where _fate = 'quarantined'
order by _sequence, _line
{%- endmacro %}
