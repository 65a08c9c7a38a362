{# silver.<feed>_history: every valid version of each key. A deletion is a version, with the last values. #}
{% macro history(feed) -%}
  {{- assay.place('view', 'silver', feed ~ '_history') -}}
  {%- set fates = ref('fates_' ~ feed) -%}
  {%- if execute -%}
select
    {{ assay.identifiers(assay.load_contract(feed).columns | map(attribute='name') | list) }},
    _delivery, _line, _valid_from, _valid_to, _is_deleted
from {{ fates }}
where _revision > 1 or (_revision = 1 and not _is_deleted)
  {%- endif -%}
{%- endmacro %}
