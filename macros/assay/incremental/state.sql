{#
  Staging and the fates are views over tables of their own. What a build must know to extend one is
  kept as JSON in its view's comment, so it changes in the same transaction as the rows.
#}
{% macro kept_state(relation) %}{% do return(adapter.dispatch('kept_state', 'assay')(relation)) %}{% endmacro %}

{% macro default__kept_state(relation) %}
  {% set found = run_query('select comment from duckdb_views() where %s and view_name = %s' % (
    assay.in_schema_of(relation), assay.literal(relation.identifier)
  )) %}
  {% do return(fromjson(found[0][0] or '{}', {}) if found | length else {}) %}
{% endmacro %}

{% macro in_schema_of(relation) -%}
  database_name = {{ assay.literal(relation.database) }}
  and lower(schema_name) = lower({{ assay.literal(relation.schema) }})
{%- endmacro %}

{#- Named without its database, it is still found by a view when the file is attached under another name. -#}
{% macro table_beside(relation, name, in_view=false) -%}
  {{ assay.identifier(relation.database) ~ '.' if not in_view }}
  {{- assay.identifier(relation.schema) }}.{{ assay.identifier(name) }}
{%- endmacro %}

{# A name for a table behind the relation's view, that none has had. #}
{% macro new_table_name(relation) %}
  {% do return('%s:%s' % (relation.identifier, run_query('select left(cast(uuid() as varchar), 8)')[0][0])) %}
{% endmacro %}

{#- Drops the tables behind the relation's view, except those whose names start with `keep`. -#}
{% macro drop_tables_behind(relation, keep='') -%}
  {%- for row in run_query('select table_name from duckdb_tables() where %s and starts_with(table_name, %s)' % (
    assay.in_schema_of(relation), assay.literal(relation.identifier ~ ':')
  )) if not (keep and row[0].startswith(keep)) %}
drop table {{ assay.table_beside(relation, row[0]) }};
  {%- endfor %}
{%- endmacro %}

{% macro view_with_state(relation, select, state) -%}
create or replace view {{ relation }} as
{{ select }};
comment on view {{ relation }} is {{ assay.literal(tojson(state)) }};
{%- endmacro %}

{# The frame of both materializations. Between the two is the model's transaction. #}
{% macro begin_model() %}
  {% do assay.require_functions() %}
  {{ run_hooks(pre_hooks, inside_transaction=False) }}
  {% call statement('begin') %}select 'begin'{% endcall %}
  {{ run_hooks(pre_hooks, inside_transaction=True) }}
{% endmacro %}

{% macro end_model() %}
  {{ run_hooks(post_hooks, inside_transaction=True) }}
  {% do adapter.commit() %}
  {{ run_hooks(post_hooks, inside_transaction=False) }}
{% endmacro %}

{# `statements` is called with the target and the `arguments`, and gives the SQL that makes it. #}
{% macro make_relation(relation, kind, statements, arguments) %}
  {% set target, existing = relation.incorporate(type=kind), load_cached_relation(relation) %}
  {% if existing and existing.type != kind %}
    {% call statement('drop') %}drop {{ existing.type }} {{ existing }}{% endcall %}
  {% endif %}
  {% call statement('main') %}{{ statements(target, *arguments) }}{% endcall %}
  {% do return(target) %}
{% endmacro %}
