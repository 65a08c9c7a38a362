{# One column. `slot` is the field it is read from, or `inputs` maps the names in its expression to slots. #}
{% macro normalise_column(name, written, description, contract) %}
  {% set keys = {} %}
  {% for key, value in written.items() %}
    {% set is_count = key in ['min_length', 'max_length', 'min_items', 'max_items'] %}
    {% do keys.update({key: value | int if is_count else assay.with_dates_as_text(value)}) %}
  {% endfor %}
  {% set field = keys.get('from', name) %}
  {% set field = 'column_' ~ field if field is integer else field %}
  {% set inputs = {} %}
  {% for input in assay.expression_inputs(keys.get('expression', '')) %}
    {% do inputs.update({input: assay.field_slot(contract.fields, field if input == name else input)}) %}
  {% endfor %}
  {% set slot = none if 'expression' in keys else assay.field_slot(contract.fields, field) %}
  {% if slot %}{% do contract.fields[slot].update({'is_column': true}) %}{% endif %}
  {% do return({
    'name': name,
    'description': description or '',
    'type': assay.parse_type(keys.data_type),
    'rules': keys,
    'required': keys.get('required', name in contract.key),
    'warn': keys.get('warn', []),
    'slot': slot,
    'inputs': inputs,
    'slots': [slot] if slot else inputs.values() | list,
    'reads_file_name': assay.reads_file_name(keys.get('expression', '')),
  }) %}
{% endmacro %}

{# YAML reads 2025-01-31 as a date, which dbt's cache of it has as text. #}
{% macro with_dates_as_text(value) %}
  {% if value is string or value is number %}{% do return(value) %}{% endif %}
  {% if value is not iterable %}{% do return(value | string) %}{% endif %}
  {% set items = [] %}
  {% for item in value %}{% do items.append(item if item is string or item is number else item | string) %}{% endfor %}
  {% do return(items) %}
{% endmacro %}

{#
  Registers a field and returns its slot: its column in bronze.<feed>. That is its own name, unless
  SQL could not tell it from another column.
#}
{% macro field_slot(fields, name) %}
  {% set printable = name if name.isprintable() else modules.re.sub('\\W', '_', name) %}
  {% set is_taken = printable | lower in '\n'.join(fields).lower().splitlines() + assay.reserved_columns() %}
  {% for slot, field in (fields.items() if is_taken else []) if field.name == name %}
    {% do return(slot) %}
  {% endfor %}
  {% set slot = printable ~ '_' ~ (fields | length + 1) if is_taken else printable %}
  {% do fields.update({slot: {'name': name, 'is_column': false}}) %}
  {% do return(slot) %}
{% endmacro %}
