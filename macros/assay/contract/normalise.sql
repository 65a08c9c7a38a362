{#
  A valid contract with its defaults filled in, and:
    versions  what each version asks of a record, newest first
    columns   silver's columns: the newest names with the widest types
    fields    slot -> the producer's field, for every field that some version reads
#}
{% macro normalise_contract(table) %}
  {% set written = table.meta.contract %}
  {% set contract = {'feed': table.feed, 'source': table.source, 'file': table.file, 'is_table': table.get('is_table', false), 'fields': {}} %}
  {% for key, spec in assay.contract_keys().feed.items() %}
    {% do contract.update({key: written.get(key, spec.get('default'))}) %}
  {% endfor %}
  {% do contract.update({'key': contract.key or [], 'files': contract.files or table.feed ~ '/**'}) %}
  {% if contract.delivery == 'snapshot' %}
    {% do contract.update({'volume': dict({'max_drop_percent': 50}, **contract.volume)}) %}
  {% endif %}

  {% set versions = [] %}
  {% for version in assay.written_versions(table) %}
    {% set columns = [] %}
    {% for name, keys in version.columns.items() %}
      {% do columns.append(assay.normalise_column(name, keys, contract)) %}
    {% endfor %}
    {% set slots = columns | map(attribute='slots') | sum(start=[]) | unique | list %}
    {% do versions.append(dict(version, columns=columns, slots=slots)) %}
  {% endfor %}

  {% set silver = [] %}
  {% for column in versions[0].columns %}
    {% set widest = namespace(type=column.type) %}
    {% for version in versions[1:] %}
      {% for older in version.columns if older.name == column.name %}
        {% set widest.type = widest.type and assay.wider_type(widest.type, older.type) %}
      {% endfor %}
    {% endfor %}
    {% do silver.append(dict(column, type=widest.type)) %}
  {% endfor %}
  {% do return(dict(contract, versions=versions, columns=silver)) %}
{% endmacro %}

{# Every version in full, newest first. An earlier one is written as its differences from the current. #}
{% macro written_versions(table) %}
  {% set written = table.meta.contract %}
  {% set current = {} %}
  {% for column in table.columns %}
    {% do current.update({column.name: dict(column.meta.get('contract') or {}, data_type=column.data_type)}) %}
  {% endfor %}

  {% set versions = [] %}
  {% for version in [{'version': written.version}] + written.get('previous', []) %}
    {% set columns = dict(current) %}
    {% for name, changes in version.get('columns', {}).items() %}
      {% if changes == 'absent' %}
        {% do columns.pop(name, none) %}
      {% else %}
        {% do columns.update({name: assay.overlay(current.get(name, {}), changes)}) %}
      {% endif %}
    {% endfor %}
    {% do versions.append({
      'version': version.version,
      'major': version.version.split('.')[0] | int,
      'sunset': version.get('sunset') and version.sunset | string,
      'columns': columns,
      'checks': assay.overlay(written.get('checks', {}), version.get('checks', {})),
    }) %}
  {% endfor %}
  {% do return(versions | sort(attribute='major', reverse=true)) %}
{% endmacro %}

{# `base` with `changes` laid over it; a null removes the key. #}
{% macro overlay(base, changes) %}
  {% set merged = {} %}
  {% for key, value in base.items() | list + changes.items() | list %}
    {% do merged.pop(key, none) if value is none else merged.update({key: value}) %}
  {% endfor %}
  {% do return(merged) %}
{% endmacro %}

{# One column. `slot` is the field it is read from, or `inputs` maps the names in its expression to slots. #}
{% macro normalise_column(name, keys, contract) %}
  {% set keys = dict(keys) %}
  {% for key in ['min_length', 'max_length', 'min_items', 'max_items'] if key in keys %}{% do keys.update({key: keys[key] | int}) %}{% endfor %}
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
    'type': assay.parse_type(keys.data_type),
    'rules': keys,
    'required': keys.get('required', name in contract.key),
    'warn': keys.get('warn', []),
    'slot': slot,
    'inputs': inputs,
    'slots': [slot] if slot else inputs.values() | list,
  }) %}
{% endmacro %}

{#
  Registers a field and returns its slot: its column in bronze.<feed>. That is its own name, unless
  SQL could not tell it from another column.
#}
{% macro field_slot(fields, name) %}
  {% for slot, field in fields.items() if field.name == name %}
    {% do return(slot) %}
  {% endfor %}
  {% set plain = name if name.isprintable() else modules.re.sub('\\W', '_', name) %}
  {% set is_taken = plain | lower in fields | map('lower') | list + assay.reserved_columns() %}
  {% set slot = plain ~ '_' ~ (fields | length + 1) if is_taken else plain %}
  {% do fields.update({slot: {'name': name, 'is_column': false}}) %}
  {% do return(slot) %}
{% endmacro %}
