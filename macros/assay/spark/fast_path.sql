{#- The staged records of the deliveries after the `last`, as one query. See incremental/fast_path.sql. -#}
{% macro spark_new_records(contract, judged, last) -%}
{%- set large = assay.deliveries_for_fast_path(contract, last) -%}
{%- if not large.taken -%}
select * from ({{ judged }}) where {{ large.others }}
{%- else -%}
{%- set records = assay.records_of(contract, large.taken) -%}
with
{{ assay.find_clean_records(contract, records, keeps_records=false) }},
":unclean" as materialized (select _sequence, _line from tested where not ":is_clean"),
":rest" as materialized (select * from {{ records }} semi join ":unclean" using (_sequence, _line))
select * from ({{ assay.staging_of_rest(contract) }})
union all
select * exclude (":is_clean"), {{ assay.verdict_on_clean(contract) }} from tested where ":is_clean"
{%- if large.others %}
union all
select * from ({{ judged }}) where {{ large.others }}
{%- endif %}
{%- endif -%}
{%- endmacro %}

{# Spark's own cast is quick, and exact for this one spelling. #}
{% macro spark__instant_in_utc(text) -%}
  case when regexp_full_match({{ text }}, '[0-9]{4}-[0-9]{2}-[0-9]{2}T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]Z')
    then try_to_timestamp(left({{ text }}, 19)) end
{%- endmacro %}

{# Spark would gain nothing by it. #}
{% macro spark__is_plainly_string(column, format) %}{% do return(false) %}{% endmacro %}
