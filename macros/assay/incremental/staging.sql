{#
  Staging is append-only while the rules stay the same. Its state has a hash of the SQL that judged
  it, so an edit to a contract's rules, or reading a file again, judges the whole feed again. That
  goes to a new table, and silver stays on the old one until the fates are decided.
#}
{% materialization assay_staging, default %}
  {% do assay.begin_model() %}
  {% set target = assay.stage(this, config.get('meta').assay_feed, sql) %}
  {% do assay.end_model() %}
  {{ return({'relations': [target]}) }}
{% endmaterialization %}

{% macro default__stage_deliveries(target, contract, judged) %}
  {% do return(assay.make_relation(target, 'view', assay.staging_statement, [contract, judged])) %}
{% endmacro %}

{% macro staging_statement(target, contract, judged) -%}
  {%- set rules, kept = assay.rules_hash(contract, judged), assay.state_before_run(target) -%}
  {%- set has_same_rules = kept.rules == rules and not should_full_refresh() -%}
  {%- set resume = run_query(assay.resume_point_sql(contract.feed, target)) if has_same_rules else [] -%}
  {%- set name = kept.table if resume | length else assay.new_table_name(target) -%}
  {%- set table, last = assay.table_beside(target, name), resume[0][0] | int if resume | length else 0 -%}
  {%- if resume | length and resume[0][1] is none -%}
    {{ assay.leave_unchanged(target) }}
  {%- else -%}
    {%- set large = assay.deliveries_for_fast_path(contract, last) -%}
    {%- set is_unplanned = assay.is_wide_and_short(contract) -%}
{{ 'pragma disable_optimizer;\n' if is_unplanned -}}
set variable assay_first_to_survey = {{ resume[0][1] | int if resume | length else 0 }};
    {%- if not resume | length %}
create table {{ table }} as select * from ({{ judged }}){{ ' where false' if large.taken }};
    {%- endif %}
    {%- if large.taken %}
{{ assay.fast_path_statements(contract, table, assay.table_beside(target, name ~ ':plain'), large.taken) }}
    {%- endif %}
    {%- if large.others and (large.taken or resume | length) %}
insert into {{ table }}
select * from ({{ judged }}) where {{ large.others }};
    {%- endif %}
    {{- '\npragma enable_optimizer;' if is_unplanned }}
    {%- set has_plain = large.taken is not none or (name == kept.table and kept.has_plain) %}
    {%- set state = {'rules': rules, 'table': name, 'has_plain': has_plain} %}
{{ assay.view_with_state(target, assay.staged_records(target, contract, state), state) }}
  {%- endif -%}
{%- endmacro %}

{# Whether optimising the feed's query would take longer than running it as it is written. #}
{% macro is_wide_and_short(contract) %}
  {% do return(contract.columns | length > 40 and run_query(assay.rows_in_log(contract, none))[0][0] < 5000) %}
{% endmacro %}

{% macro rules_hash(contract, judged) %}
  {% set reread = run_query(
    'select max(reread_in) from %s where feed = %s' % (assay.delivery_log(), assay.literal(contract.feed))
  )[0][0] %}
  {% set cache = assay.run_cache() %}
  {% if 'functions' not in cache %}{% do cache.update({'functions': assay.function_definitions()}) %}{% endif %}
  {% do return(local_md5(assay.release() ~ cache.functions ~ judged ~ reread)) %}
{% endmacro %}

{#- The table `:plain` has the records that took the fast path. -#}
{% macro staged_records(staging, contract, state) -%}
select * from {{ assay.table_beside(staging, state.table, in_view=true) }}
{%- if state.has_plain %}
union all
select *, {{ assay.verdict_on_clean(contract) }}
from {{ assay.table_beside(staging, state.table ~ ':plain', in_view=true) }}
{%- endif -%}
{%- endmacro %}

{#-
  The last delivery judged, and where the files of any later ones start. No row when the table cannot
  be extended: a bronze that was restored or swapped, or rows left out by --sample.
-#}
{% macro resume_point_sql(feed, target) -%}
with
judged as (
    select coalesce(max(_sequence), 0) as last_sequence, max(_ingested_at) as last_at, count(*) as count_rows
    from {{ target }}
    where _line >= 0
),

landed as (
    select * from {{ assay.delivery_log() }}
    where feed = {{ assay.literal(feed) }} and rows_landed > 0
)

select
    last_sequence,
    (
        select min(case when extent = 'difference' then 0 else file_sequence end)
        from landed where sequence > last_sequence
    ) as first_to_survey
from judged
where count_rows = (select coalesce(sum(rows_landed), 0) from landed where sequence <= last_sequence)
    and last_at is not distinct from (select max(ingested_at) from landed where sequence <= last_sequence)
{%- endmacro %}
