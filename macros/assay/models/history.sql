{# silver.<feed>_history: every valid version of each key. A deletion is a version, with the last values. #}
{% macro history(feed) -%}
  {{- assay.place('assay_view', 'silver', feed ~ '_history') -}}
  {%- set fates = ref('fates_' ~ feed) -%}
  {{- assay.history_sql(assay.load_contract(feed), fates) if execute }}
{%- endmacro %}

{% macro history_sql(contract, fates) -%}
select
    {{ assay.identifiers(contract.columns | map(attribute='name') | list) }},
    _delivery, _line, _valid_from, _valid_to, _is_deleted
from {{ fates }}
where _revision > 1 or (_revision = 1 and not _is_deleted)
{%- endmacro %}
