{#- A table beside another. A feed's staging has its `checks`, its `profile` and its `drift`; a table's, its `log`. -#}
{% macro beside(staging, kind) -%}
  {%- set name = staging.render() if staging.render is defined else staging | string -%}
  {{ name[:-1] ~ '__' ~ kind ~ name[-1] if name[-1] in '"`' else name ~ '__' ~ kind }}
{%- endmacro %}

{% macro has_beside(staging, kind) %}
  {% do return(adapter.dispatch('has_table', 'assay')(staging, staging.identifier ~ '__' ~ kind)) %}
{% endmacro %}

{% macro default__has_table(neighbour, name) %}
  {% do return(run_query('select 1 from duckdb_tables() where %s and table_name = %s'
    % (assay.in_schema_of(neighbour), assay.literal(name))) | length > 0) %}
{% endmacro %}

{#
  Brings those tables up to date, once staging is. Each has a note of what it was made from: a `basis`, which
  must be the same for its rows to be kept, and the state of the log.
#}
{% macro measure_deliveries(staging, contract) %}
  {% set has_rules = assay.delivery_rules(contract) != [] %}
  {% if not has_rules and contract.drift == 'off' %}{% do return(none) %}{% endif %}
  {% set logged = run_query(
    'with %s select count(*), cast(sum(hash(concat_ws(%s))) as varchar) from landed'
    % (assay.landed_deliveries(contract), "' ', sequence, checksum, decision")
  )[0] %}
  {% set is_new = should_full_refresh() or assay.is_sampled() %}
  {% set basis = [invocation_id if assay.is_sampled() else '', assay.kept_state(staging).table] %}
  {% set tables = [['checks', assay.checks_sql]] if has_rules else [] %}
  {% if contract.drift != 'off' %}
    {% do tables.extend([['profile', assay.profile_sql], ['drift', assay.series_sql]]) %}
  {% endif %}

  {% for kind, select in tables %}
    {% set table, whole = assay.beside(staging, kind), select(contract, staging, none) %}
    {% set judge = assay.drift_sql(contract, table) if kind == 'drift' else '' %}
    {% do basis.append(whole ~ judge) %}
    {% set note = '%s %s' % (local_md5(basis | join('\n')), logged[1]) %}
    {% set kept = '' if is_new else adapter.dispatch('note_on_measures', 'assay')(staging, kind) %}
    {% if kept != note %}
      {% set can_extend = kept.split(' ')[0] == note.split(' ')[0] %}
      {% if judge and contract.drift == 'hold' and not can_extend %}
        {% do assay.store_measures(table, assay.no_series_sql()) %}
      {% endif %}
      {% do assay.store_measures(table, select(contract, staging, table) if can_extend else whole) %}
      {% if judge %}{% do assay.settle_drift(contract, staging, judge, logged[0] | int) %}{% endif %}
      {% do run_query(adapter.dispatch('note_measures', 'assay')(table, note)) %}
    {% endif %}
  {% endfor %}
{% endmacro %}

{# Judges until no verdict changes. Each round settles at least one more delivery, and as a rule all of them. #}
{% macro settle_drift(contract, staging, judge, count_deliveries) %}
  {% set table = assay.beside(staging, 'drift') %}
  {% set least_history = assay.drift_margins().values() | map(attribute='history') | min %}
  {% for _ in range([2 * count_deliveries, 99999] | min if count_deliveries > least_history else 0) %}
    {% if not run_query('select count(*) from %s where is_stale' % table)[0][0] %}{% break %}{% endif %}
    {% do assay.store_measures(table, judge) %}
    {% if contract.drift == 'hold' %}
      {% do assay.store_measures(table, assay.series_sql(contract, staging, table)) %}
    {% endif %}
  {% endfor %}
{% endmacro %}

{% macro store_measures(table, select) %}
  {% for statement in adapter.dispatch('replace_measures', 'assay')(table, select) %}
    {% do run_query(statement) %}
  {% endfor %}
{% endmacro %}

{% macro default__replace_measures(table, select) %}
  {% do return(['create or replace table %s as %s' % (table, select)]) %}
{% endmacro %}

{% macro default__note_on_measures(staging, kind) %}
  {% do return(assay.comment_before_run(staging, staging.identifier ~ '__' ~ kind)) %}
{% endmacro %}

{% macro default__note_measures(table, note) %}comment on table {{ table }} is '{{ note }}'{% endmacro %}
