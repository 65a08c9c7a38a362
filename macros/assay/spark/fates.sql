{#
  As on DuckDB, a build decides again only the keys that new records have, and orphans: see incremental/fates.sql.
  Parquet cannot be changed in place, so the exceptions are copied with those decided anew, and the fates are written
  from them and staging. In a small project, finding what changed would take longer than deciding everything.
#}
{% macro spark_fates_statements(target, contract, fates, staging, parents) %}
  {% set exceptions = assay.beside(target, 'exceptions') %}
  {% set judged = {} if assay.is_sampled() or not assay.source_of(contract).has_deliveries or assay.has_few_records()
    else assay.kept_state(staging) %}
  {% if not judged %}
    {% do return(['drop table if exists ' ~ exceptions] + assay.spark_replacement(target, fates)) %}
  {% endif %}

  {% set is_kept = assay.has_beside(target, 'exceptions') and not should_full_refresh() %}
  {% set kept = assay.kept_state(exceptions) if is_kept else {} %}
  {% set state, can_extend, is_decided = assay.fates_state(contract, [fates, judged.table], staging, parents, kept) %}
  {% if is_decided and load_cached_relation(target) is not none and assay.kept_state(target) == kept %}
    {% do return([]) %}
  {% endif %}

  {% do state.update({'table': kept.table if can_extend else assay.new_table_name(target)}) %}
  {% set decided = assay.spark_extended_exceptions(contract, staging, parents, exceptions, kept.last_judged)
    if can_extend else assay.exceptions_sql(contract, staging, parents) %}
  {% do return(
    assay.spark_replacement(exceptions, decided, state)
    + assay.spark_replacement(target, assay.all_fates(contract, staging, exceptions), state)
  ) %}
{% endmacro %}

{% macro has_few_records() %}
  {% set cache = assay.run_cache() %}
  {% if 'count_records' not in cache %}
    {% set found = run_query('select coalesce(sum(rows_landed), 0) from ' ~ assay.delivery_log()) %}
    {% do cache.update({'count_records': found[0][0] | int}) %}
  {% endif %}
  {% do return(cache.count_records < assay.fast_path_min_rows()) %}
{% endmacro %}

{% macro spark_extended_exceptions(contract, staging, parents, exceptions, last_judged) -%}
{%- set touched = assay.touched_keys(contract, staging, exceptions, last_judged) -%}
{%- if not touched -%}
{{ assay.exceptions_sql(contract, staging, parents, none, exceptions) }}
{%- else -%}
with
":touched" as materialized ({{ touched.sql }}),
":pool" as materialized (
    select * from {{ staging }} as records semi join ":touched" as touched on {{ touched.condition }}
)
select * from {{ exceptions }} as records anti join ":touched" as touched on {{ touched.condition }}
union all
select * from ({{ assay.exceptions_sql(contract, staging, parents, '":pool"', exceptions) }})
{%- endif -%}
{%- endmacro %}
