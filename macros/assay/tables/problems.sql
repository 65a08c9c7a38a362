{# The keys that a feed cannot have when its source is a table, which has no deliveries. #}
{% macro keys_for_files(table) %}
  {% set problems = [] %}
  {% for at in [
    ['files'], ['resent'], ['ordered_names'], ['delivery'], ['volume', 'max_drop_percent'],
    ['format', 'encoding'], ['format', 'delimiter'], ['format', 'header'], ['format', 'sheet'],
  ] if table.is_table %}
    {% set owner = table.meta.contract.get(at[0], {}) if at | length > 1 else table.meta.contract %}
    {% if owner.get(at[-1], 'changes') != 'changes' %}
      {% do problems.append({'at': at, 'message':
        'is for files, and this feed is the table ' ~ table.schema ~ '.' ~ table.identifier ~ '. Remove it.'
        ~ ' For files, the source needs `schema: bronze` and the project needs `assay.land()` under on-run-start'
      }) %}
    {% endif %}
  {% endfor %}
  {% do return(problems) %}
{% endmacro %}
