{#
  Staging is append-only while the rules stay the same. Each row carries a hash of the SQL that
  judged it, so an edit to a contract's rules, or reading a file again, judges the whole feed again.
#}
{% materialization assay_staging, default %}
  {% set target = this.incorporate(type='table') %}
  {% set existing = load_cached_relation(this) %}
  {% if existing is not none and not existing.is_table %}{% do adapter.drop_relation(existing) %}{% endif %}
  {% set can_append = existing is not none and existing.is_table and not should_full_refresh()
    and '_rules' in adapter.get_columns_in_relation(existing) | map(attribute='name') %}

  {{ run_hooks(pre_hooks, inside_transaction=False) }}
  {{ run_hooks(pre_hooks, inside_transaction=True) }}
  {% call statement('main') %}
    {% set feed = config.get('meta').assay_feed %}
    {% if (assay.contract_tables() | selectattr('feed', 'eq', feed) | first).is_table %}
      {{ assay.table_staging_statement(assay.load_contract(feed), sql, target) }}
    {% else %}
      {{ assay.staging_statement(feed, sql, target, can_append) }}
    {% endif %}
  {% endcall %}
  {{ run_hooks(post_hooks, inside_transaction=True) }}
  {% do adapter.commit() %}
  {{ run_hooks(post_hooks, inside_transaction=False) }}
  {{ return({'relations': [target]}) }}
{% endmaterialization %}

{% macro staging_statement(feed, judged, target, can_append) -%}
  {%- set reread = run_query('select max(reread_in) from %s where feed = %s' % (assay.delivery_log(), assay.literal(feed)))[0][0] -%}
  {%- set rules = local_md5(assay.release() ~ judged ~ reread) -%}
  {%- set resume = run_query(assay.resume_point_sql(feed, target, rules)) if can_append else [] -%}
  {%- do run_query('set variable assay_first_to_survey = %d' % ((resume[0][1] or 0) if resume | length else 0)) -%}
  {%- if resume | length == 0 -%}
    create or replace table {{ target }} as
    select *, '{{ rules }}' as _rules from ({{ judged }})
  {%- elif resume[0][1] is not none -%}
    insert into {{ target }}
    select *, '{{ rules }}' as _rules from ({{ judged }}) where _sequence > {{ resume[0][0] | int }}
  {%- else -%}
    select 'nothing new'
  {%- endif -%}
{%- endmacro %}

{#-
  The last delivery judged, and where the files of any later ones start. No row when the table cannot
  be extended: other rules, a bronze that was restored or swapped, or rows left out by --empty.
-#}
{% macro resume_point_sql(feed, target, rules) -%}
with
judged as (
    select max(_sequence) as last_sequence, max(_ingested_at) as last_at, count(*) as count_rows, min(_rules) as rules
    from {{ target }}
),

landed as (
    select * from {{ assay.delivery_log() }}
    where feed = {{ assay.literal(feed) }} and rows_landed > 0
)

select
    last_sequence,
    (select min(case when extent = 'difference' then 0 else file_sequence end) from landed where sequence > last_sequence) as first_to_survey
from judged
where rules = '{{ rules }}'
    and count_rows = (select sum(rows_landed) from landed where sequence <= last_sequence)
    and last_at = (select max(ingested_at) from landed where sequence <= last_sequence)
{%- endmacro %}
