{#
  A table that equals a full rebuild, and redoes only the slices whose inputs changed. It compares the inputs with
  what they were, so it need not know why they changed. The table "<name>:slices" has their fingerprints, and its
  comment has the basis and a fingerprint of the model's own rows, which shows an edit or a build that was killed.
#}
{% materialization assay_incremental, adapter='duckdb' %}
  {% set inputs = assay.marked_inputs(sql) %}
  {% set others = assay.other_inputs(sql, inputs) %}
  {% set obstacle = others.obstacle
    or (pre_hooks or config.get('sql_header')) and 'it has a pre-hook or a sql_header'
    or assay.is_sampled() and 'this run is a sample' %}
  {% if obstacle %}{{ return(assay.build_whole(obstacle)) }}{% endif %}

  {% set key, kept = assay.slice_key(sql, inputs), assay.table_beside(this, this.identifier ~ ':slices') %}
  {% set basis = assay.slices_basis(sql, key, inputs, others.relations) %}
  {% do run_query('create or replace temp table ":slices" as ' ~ assay.slices_sql(key, inputs)) %}
  {% set reason = assay.reason_for_whole(basis) or assay.redo_slices(key, inputs, kept) %}
  {% if reason %}
    {% do assay.build_whole(reason) %}
    {% call statement('slices') %}create or replace table {{ kept }} as from ":slices"{% endcall %}
    {% do assay.note_slices(kept, basis) %}
    {% do adapter.commit() %}
  {% else %}
    {% do assay.replace_slices(key, kept, basis) %}
  {% endif %}
  {% do run_query('drop table ":slices"; drop table if exists ":redo"; drop table if exists ":redone"') %}
  {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}

{# Spark's Parquet tables cannot delete rows. #}
{% materialization assay_incremental, adapter='assay_spark' %}
  {{ return(materialization_table_spark()) }}
{% endmaterialization %}

{% macro build_whole(reason) %}
  {% set made = materialization_table_duckdb() %}
  {% do assay.report_model('whole: ' ~ reason) %}
  {% do return(made) %}
{% endmacro %}

{# In the brackets at the end of dbt's line for the model. #}
{% macro report_model(message) %}
  {% do store_raw_result('main', message=message, code='OK', rows_affected=none) %}
{% endmacro %}

{% macro reason_for_whole(basis) %}
  {% set existing = load_cached_relation(this) %}
  {% set found = run_query('select comment from duckdb_tables() where %s and table_name = %s' % (
    assay.in_schema_of(this), assay.literal(this.identifier ~ ':slices')
  )) %}
  {% set noted = (found[0][0] or '').split() if found | length else [] %}
  {% if not (existing and existing.type == 'table' and noted) %}{% do return('first build') %}{% endif %}
  {% if should_full_refresh() %}{% do return('full refresh') %}{% endif %}
  {% if noted[0] != basis %}{% do return('its SQL, its contract or an unmarked input changed') %}{% endif %}
  {% do return('its rows are not as it left them' if noted[1] != assay.fingerprint(this) else none) %}
{% endmacro %}

{# Makes ":redo" and ":redone", and changes nothing else. Returns why their rows are not to be used, if so. #}
{% macro redo_slices(key, inputs, kept) %}
  {% set count_slices = run_query('select count(*) from ":slices"')[0][0] | int %}
  {% do run_query('create or replace temp table ":redo" as ' ~ assay.slices_to_redo_sql(kept, count_slices)) %}
  {% set count = run_query('select count(*) from ":redo" where has_changed')[0][0] | int %}
  {% if 2 * count > count_slices > 1000 %}{% do return('most keys changed') %}{% endif %}
  {% set narrowed, emptied, types = [], [], assay.column_types(this) %}
  {% for input in inputs %}
    {% do narrowed.append('select * from %s where %s' % (input['from'], assay.in_slices(key, input.by))) %}
    {% do emptied.append('select * from %s where false' % input['from']) %}
  {% endfor %}
  {% do run_query(
    'create or replace temp table ":redone" as ' ~ assay.typed_as(types, assay.with_inputs_as(sql, inputs, narrowed))
  ) %}
  {# The witnesses must be as they are stored. Any row of another slice must not come from the marked inputs. #}
  {% set expected -%}
    (select * from {{ this }} where {{ assay.in_slices(key, which='not has_changed') }}
    union all select * from ({{ assay.typed_as(types, assay.with_inputs_as(sql, inputs, emptied)) }})
    where not {{ assay.in_slices(key) }})
  {%- endset %}
  {% set found = '(select * from ":redone" where not %s)' % assay.in_slices(key, which='has_changed') %}
  {% if run_query(assay.rows_differ_sql(types, expected, found)) | length %}
    {% do exceptions.warn(
      '%s was built whole, since rows came out differently though their inputs had not changed. Each row must '
      'follow from the input rows with its own %s alone. Check `by`, and take assay.changed off any input that '
      'a window, a join or a total reads across keys.' % (this.identifier, key | join(', '))
    ) %}
    {% do return('its rows depend on other keys') %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro typed_as(types, select) -%}
select {% for name, type in types.items() -%}
  cast({{ assay.identifier(name) }} as {{ type }}) as {{ assay.identifier(name) }}{{ ', ' if not loop.last }}
{%- endfor %}
from (
{{ select }}
)
{%- endmacro %}

{% macro replace_slices(key, kept, basis) %}
  {% set count = run_query('select count(*) from ":redo" where has_changed')[0][0] | int %}
  {% set has_changed = assay.in_slices(key, which='has_changed') %}
  {% call statement('main') %}
    {%- if count %}
delete from {{ this }} where {{ has_changed }};
insert into {{ this }} select * from ":redone" where {{ has_changed }};
delete from {{ kept }} where slice in (select slice from ":redo" where has_changed);
insert into {{ kept }} select slice, fingerprint from ":redo" where has_changed and fingerprint is not null;
    {%- else %}select 'nothing new'{% endif %}
  {% endcall %}
  {{ run_hooks(post_hooks, inside_transaction=True) }}
  {% do persist_docs(this.incorporate(type='table'), model) %}
  {% if count %}{% do assay.note_slices(kept, basis) %}{% endif %}
  {% do adapter.commit() %}
  {{ run_hooks(post_hooks, inside_transaction=False) }}
  {% do assay.report_model('redid {:,} {}'.format(count, 'key' if count == 1 else 'keys')) %}
{% endmacro %}

{% macro note_slices(kept, basis) %}
  {% do run_query("comment on table %s is '%s %s'" % (kept, basis, assay.fingerprint(this))) %}
{% endmacro %}
