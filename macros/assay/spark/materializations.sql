{#
  On Spark, staging and the fates are Parquet tables. Staging is appended to while the hash of its
  rules stays the same. What DuckDB keeps in a view's comment is a property of the table here.
#}
{% materialization assay_staging, adapter='assay_spark' %}
  {% do assay.require_functions() %}
  {{ run_hooks(pre_hooks) }}
  {% set target = assay.stage(this, config.get('meta').assay_feed, sql) %}
  {{ run_hooks(post_hooks) }}
  {{ return({'relations': [target]}) }}
{% endmaterialization %}

{% materialization assay_fates, adapter='assay_spark' %}
  {% set meta = config.get('meta') %}
  {% set contract = assay.load_contract(meta.assay_feed) %}
  {% set views = assay.views_to_fold(contract) %}
  {% do assay.require_functions() %}
  {{ run_hooks(pre_hooks) }}
  {% set staging = assay.staging_for_fates(meta) %}
  {% set parents = assay.parent_relations(meta.assay_feeds, meta.assay_seeds) %}
  {% do assay.spark_run(assay.spark_fates_statements(this, contract, sql, staging, parents)) %}
  {% do assay.make_folded_views(views) %}
  {{ run_hooks(post_hooks) }}
  {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}

{% macro spark_run(statements) %}
  {% for sql in statements %}
    {% call statement('main' if adapter.to_translate() in sql else 'step') %}{{ sql }}{% endcall %}
  {% else %}
    {% call noop_statement('main', 'nothing new') %}{% endcall %}
  {% endfor %}
{% endmacro %}

{% macro spark__stage_deliveries(target, contract, judged) %}
  {% do assay.spark_run(assay.spark_staging_statements(target, contract, judged)) %}
  {% do return(target.incorporate(type='table')) %}
{% endmacro %}

{% macro spark_staging_statements(target, contract, judged) %}
  {% set is_kept = load_cached_relation(target) is not none and not should_full_refresh() %}
  {% set rules = assay.rules_hash(contract, judged) %}
  {% set has_same_rules = is_kept and assay.kept_state(target).rules == rules %}
  {% set resume = run_query(assay.resume_point_sql(contract.feed, target)) if has_same_rules else [] %}
  {% if resume | length and resume[0][1] is none %}{% do return([]) %}{% endif %}
  {% set last, first_to_survey = resume[0] | map('int') if resume | length else [0, 0] %}
  {% set new_records = assay.spark_new_records(contract, judged, last) %}
  {% set new_records = new_records | replace(assay.first_to_survey(), first_to_survey) %}
  {% if resume | length %}
    {% do return(['insert into %s %s %s' % (target, adapter.to_translate(), new_records)]) %}
  {% endif %}
  {% do return(assay.spark_replacement(target, new_records, {'rules': rules, 'table': assay.new_table_name(target)})) %}
{% endmacro %}

{# The old table stays until the new one is whole. #}
{% macro spark_replacement(target, select, state={}) %}
  {% set aside = assay.beside(target, 'aside') %}
  {% do return(assay.spark_creation(aside, select, state) + assay.spark_move(aside, target)) %}
{% endmacro %}

{% macro spark_creation(table, select, state={}) %}
  {% do return([
    'drop table if exists ' ~ table,
    'create table %s using parquet %s as %s %s' % (table, assay.spark_property(state), adapter.to_translate(), select),
  ]) %}
{% endmacro %}

{% macro spark_move(aside, target) %}
  {% do return(['drop table if exists ' ~ target, 'alter table %s rename to %s' % (aside, target)]) %}
{% endmacro %}

{% macro spark__create_aside(aside, select) %}
  {% do assay.spark_run(assay.spark_creation(aside, select)) %}
{% endmacro %}

{% macro spark__move_into_place(aside, target) %}
  {% do assay.spark_run(assay.spark_move(aside, target)) %}
{% endmacro %}

{% macro spark__commit_so_far() %}{% endmacro %}

{% macro spark__has_table(neighbour, name) %}
  {% do return(run_query("show tables in %s like '%s'" % (neighbour.schema, name)) | length > 0) %}
{% endmacro %}

{% macro spark__view_statement(view, select) -%}
  create or replace view {{ view }} as {{ adapter.to_translate() }} {{ select }}
{%- endmacro %}

{#- In hex, which no dialect reads as anything else. -#}
{% macro spark_property(state) %}tblproperties ('assay.state' = '{{ tojson(state).encode().hex() }}'){% endmacro %}

{% macro spark__kept_state(relation) %}
  {% set found = run_query("show tblproperties %s ('assay.state')" % relation)[0][1] %}
  {% set is_state = modules.re.fullmatch('[0-9a-f]+', found) %}
  {% do return(fromjson(''.encode().fromhex(found).decode(), {}) if is_state else {}) %}
{% endmacro %}

{% macro spark__replace_measures(table, select) %}
  {% do return(assay.spark_replacement(table, select)) %}
{% endmacro %}

{% macro spark__note_on_measures(staging, kind) %}
  {% set exists = assay.has_beside(staging, kind) %}
  {% do return(assay.kept_state(assay.beside(staging, kind)).note or '' if exists else '') %}
{% endmacro %}

{% macro spark__note_measures(table, note) -%}
  alter table {{ table }} set {{ assay.spark_property({'note': note}) }}
{%- endmacro %}
