{#
  Staging and the fates are views over tables of their own. What a build must know to extend one is
  kept as JSON in its view's comment, so it changes in the same transaction as the rows.
#}
{% macro kept_state(relation) %}{% do return(adapter.dispatch('kept_state', 'assay')(relation)) %}{% endmacro %}

{% macro default__kept_state(relation) %}
  {% if relation | string in assay.run_cache().get('unchanged', {}) %}
    {% do return(assay.state_before_run(relation)) %}
  {% endif %}
  {% set found = run_query('select comment from duckdb_views() where %s and view_name = %s' % (
    assay.in_schema_of(relation), assay.literal(relation.identifier)
  )) %}
  {% do return(fromjson(found[0][0] or '{}', {}) if found | length else {}) %}
{% endmacro %}

{% macro state_before_run(relation) %}
  {% do return(fromjson(assay.comment_before_run(relation, relation.identifier) or '{}', {})) %}
{% endmacro %}

{#
  For the model that makes the view or table of this name, before it does. DuckDB would list the whole catalog for
  each comment, so all are read at once.
#}
{% macro comment_before_run(neighbour, name) %}
  {% set cache = assay.run_cache() %}
  {% if 'comments' not in cache %}
    {% set comments = {} %}
    {% for row in run_query(
      'select database_name, lower(schema_name), view_name, comment from duckdb_views() where comment is not null '
      'union all '
      'select database_name, lower(schema_name), table_name, comment from duckdb_tables() where comment is not null'
    ) %}{% do comments.update({(row[0], row[1], row[2]): row[3]}) %}{% endfor %}
    {% do cache.setdefault('comments', comments) %}
  {% endif %}
  {% do return(cache.comments.get((neighbour.database, neighbour.schema | lower, name), '')) %}
{% endmacro %}

{% macro leave_unchanged(relation) -%}
  {%- do assay.run_cache().setdefault('unchanged', {}).update({relation | string: true}) -%}
  select 'nothing new'
{%- endmacro %}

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
