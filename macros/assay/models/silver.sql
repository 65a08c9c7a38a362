{# silver.<feed>: the newest valid version of each live key. #}
{% macro silver(feed) -%}
  {{- assay.place('assay_view', 'silver', feed) -}}
  {%- set fates = ref('fates_' ~ feed) -%}
  {%- if execute -%}
select
    {{ assay.identifiers(assay.load_contract(feed).columns | map(attribute='name') | list) }},
    _delivery, _line
from {{ fates }}
where _fate = 'current'
  {%- endif -%}
{%- endmacro %}
