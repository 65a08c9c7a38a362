{#
  The named SQL functions that staging calls. Each is a DuckDB macro, so it costs no more than its
  body would. In their arguments, `text` is a value's text, and `kind` is where that came from:
  'cell' (a text file), 'native' (a typed value in its standard spelling), or its JSON type.
#}
{% macro function_definitions() %}
  {{- assay.text_functions() }}
  {{- assay.json_functions() }}
  {{- assay.number_functions() }}
  {{- assay.number_locale_functions() }}
  {{- assay.time_functions() }}
  {{- assay.date_locale_functions() }}
  {{- assay.clue_functions() }}
  {{- assay.encoding_functions() }}
  {{- assay.change_event_functions() }}
  {{- assay.format_functions() }}
  {{- assay.violation_functions() }}
  {{- assay.failure_functions() }}
  {{- assay.wording_functions() }}
{%- endmacro %}

{% macro create_functions_sql(temporary) -%}
  {%- set create = '\ncreate or replace temp macro ' if temporary else '\ncreate or replace macro ' -%}
  {{ assay.function_definitions() | replace('\ncreate macro ', create) }}
{%- endmacro %}

{# Stores the functions in the database, so that anyone can run a compiled model there. #}
{% macro create_functions() %}
  {% do assay.require_supported_database() %}
  {% do run_query(assay.create_functions_sql(temporary=false)) %}
  {% do assay.run_cache().update({'has_functions': true}) %}
{% endmacro %}

{# In a project without the hook `land`, each model that needs the functions makes its own. #}
{% macro require_functions() %}
  {% if not assay.run_cache().has_functions %}
    {% do run_query(assay.create_functions_sql(temporary=true)) %}
  {% endif %}
{% endmacro %}
