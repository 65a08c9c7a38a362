{# A post-hook that points a versioned model's plain name at its latest version, replacing whatever had the name. #}
{% macro name_latest_version() %}
  {%- if execute and model.version and model.version | string == model.latest_version | string and this.identifier != model.name -%}
    {%- set plain = this.incorporate(path={'identifier': model.name}) -%}
    {%- set existing = load_cached_relation(plain) -%}
    {%- set holders = graph.nodes.values() | selectattr('alias', 'eq', model.name) | selectattr('schema', 'eq', this.schema) | list -%}
    {%- if not holders -%}
      {%- if existing is not none and existing.is_table %}drop table {{ plain }}; {% endif -%}
      create or replace view {{ plain }} as select * from {{ this }}
    {%- endif -%}
  {%- endif -%}
{% endmacro %}
