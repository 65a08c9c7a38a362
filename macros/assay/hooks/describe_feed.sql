{# A feed as alerts and the health page show it. #}
{% macro describe_feed(contract, source) %}
  {% set comments = {} %}
  {% for name, column in source.columns.items() %}{% do comments.update({name: column.description}) %}{% endfor %}
  {% do return({
    'contract': assay.as_json_value(dict(contract, columns=none, previous=none)),
    'description': source.description,
    'comments': comments,
    'late_after_minutes': assay.late_after_minutes(source),
  }) %}
{% endmacro %}

{# With YAML's dates as text. #}
{% macro as_json_value(value) %}
  {% set is_mapping = value is mapping %}
  {% set plain = {} %}
  {% for key, item in (value.items() if is_mapping else zip(range(value | length), value)) %}
    {% set is_kept = item is none or item is string or item is number %}
    {% do plain.update({key: item if is_kept else assay.as_json_value(item) if item is iterable else item | string}) %}
  {% endfor %}
  {% do return(plain if is_mapping else plain.values() | list) %}
{% endmacro %}
