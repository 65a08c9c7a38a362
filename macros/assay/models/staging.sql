{# staging.<feed>: every record in bronze, typed and judged by the rules over one record. #}
{% macro staging(source_name, feed) -%}
  {{- config(materialized='assay_staging', schema='staging', alias=feed) -}}
  {%- set bronze = source(source_name, feed) -%}
  {%- if execute -%}
    {{ assay.staging_sql(assay.load_contract(feed), bronze) }}
  {%- endif -%}
{%- endmacro %}
