{# audit.violations: one row for each violation of each record. A warning is a violation that kept its record. #}
{% macro violations(feeds) -%}
  {{- assay.place('assay_view', 'audit', 'violations') -}}
  {%- set selects = [] -%}
  {%- for feed in feeds -%}
    {%- set fates = ref('fates_' ~ feed) -%}
    {%- for severity, violations in [['error', '_violations'], ['warn', '_warnings']] -%}
      {%- set select -%}
select
    {{ assay.literal(feed) }} as feed, _delivery as delivery, _sequence as sequence, _line as line,
    '{{ severity }}' as severity,
    unnest({{ violations }}, recursive := true),
    coalesce(_is_resolved, _fate <> 'current') as is_resolved
from {{ fates }}
where {{ violations }} is not null and _fate <> 'withdrawn'
      {%- endset -%}
      {%- do selects.append(select) -%}
    {%- endfor -%}
  {%- endfor -%}
  {{ assay.union_of(selects, {
    'feed': 'varchar', 'delivery': 'varchar', 'sequence': 'integer', 'line': 'bigint', 'severity': 'varchar',
    'rule': 'varchar', 'field': 'varchar', 'value': 'varchar', 'message': 'varchar', 'is_resolved': 'boolean',
  }) }}
{%- endmacro %}
