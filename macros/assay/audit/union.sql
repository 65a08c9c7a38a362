{#- One query for each feed as one table with the columns in `types`, also when there are no feeds. -#}
{% macro union_of(selects, types) -%}
select
    {%- for name, type in types.items() %}
    cast({{ name if selects else 'null' }} as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{% if selects -%}
from (
    {%- for select in selects %}
    ({{ select | indent(4) }}){{ '\n    union all' if not loop.last }}
    {%- endfor %}
)
{%- else -%}
where false
{%- endif -%}
{%- endmacro %}
