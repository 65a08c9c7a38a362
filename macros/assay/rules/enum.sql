{% macro enum_rule() %}
  {% do return({'enum': {
    'kind': 'values',
    'for': assay.families().scalars,
    'is_broken': assay.breaks_enum,
    'message': 'must be one of: %s',
    'is_probed': true,
  }}) %}
{% endmacro %}

{% macro breaks_enum(value, allowed, type) -%}
  {%- set listed = assay.typed_literals(allowed, type) -%}
  {%- set is_long = allowed | length > 30 and value != '_item' -%}
  {{ value }} not in ({{ adapter.dispatch('long_list', 'assay')(listed) if is_long else listed }})
{%- endmacro %}

{#- DuckDB would compare a value with each in turn. It hashes a subquery, but allows none for the items of a list. -#}
{% macro default__long_list(listed) %}select unnest([{{ listed }}]){% endmacro %}
