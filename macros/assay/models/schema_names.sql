{# The layers are schemas with plain names. dbt ignores this macro when Assay is an installed package. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
  {{ (custom_schema_name or target.schema) | trim }}
{%- endmacro %}
