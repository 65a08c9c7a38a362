{# staging.<feed>: every record in bronze, typed and judged by the rules over one record. #}
{% macro staging(source_name, feed) -%}
  {{- assay.place('assay_staging', 'staging', feed) -}}
  {{- config(meta={'assay_feed': feed}) -}}
  {%- set bronze = source(source_name, feed) -%}
  {%- if execute -%}
    {%- set contract = assay.load_contract(feed) -%}
    {{ (assay.table_staging_sql if contract.is_table else assay.staging_sql)(contract, bronze) }}
  {%- endif -%}
{%- endmacro %}
