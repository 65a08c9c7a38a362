{#
  The one table of contract keys: section -> key -> what it holds.
  `for` limits a column key to some type families; on a list it applies to the items.
#}
{% macro contract_keys() %}
  {% set numbers = ['integer', 'numeric', 'double'] %}
  {% set moments = ['date', 'time', 'timestamp', 'timestamptz'] %}
  {% set scalars = numbers + moments + ['boolean', 'varchar', 'uuid'] %}
  {% do return({
    'feed': {
      'version': {'kind': 'version', 'needed': true},
      'owner': {'kind': 'section', 'needed': true},
      'key': {'kind': 'names'},
      'latest_by': {'kind': 'text'},
      'delivery': {'kind': 'choice', 'of': ['changes', 'snapshot', 'cdc'], 'default': 'changes'},
      'ordered_names': {'kind': 'flag', 'default': true},
      'unknown_fields': {'kind': 'choice', 'of': ['quarantine', 'allow'], 'default': 'quarantine'},
      'volume': {'kind': 'section', 'default': {}},
      'max_invalid_percent': {'kind': 'percent'},
      'max_quarantined_percent': {'kind': 'percent'},
      'checks': {'kind': 'conditions', 'default': {}},
      'warn': {'kind': 'names', 'default': []},
      'resent': {'kind': 'choice', 'of': ['replace', 'append']},
      'format': {'kind': 'section', 'default': {}},
      'files': {'kind': 'text'},
      'previous': {'kind': 'sections', 'default': []},
    },
    'owner': {
      'team': {'kind': 'text', 'needed': true},
      'email': {'kind': 'email'},
      'webhook_env': {'kind': 'variable'},
    },
    'volume': {
      'min_rows': {'kind': 'count'},
      'max_rows': {'kind': 'count'},
      'max_drop_percent': {'kind': 'percent'},
    },
    'format': {
      'encoding': {'kind': 'text'},
      'delimiter': {'kind': 'character'},
      'header': {'kind': 'flag'},
      'sheet': {'kind': 'text'},
      'decimal': {'kind': 'choice', 'of': ['.', ',']},
      'thousands': {'kind': 'choice', 'of': [',', '.', ' ', "'"]},
      'date': {'kind': 'text'},
      'timestamp': {'kind': 'text'},
      'timezone': {'kind': 'text'},
      'null_values': {'kind': 'texts'},
    },
    'previous': {
      'version': {'kind': 'version', 'needed': true},
      'sunset': {'kind': 'day', 'needed': true},
      'columns': {'kind': 'mapping', 'default': {}},
      'checks': {'kind': 'mapping', 'default': {}},
    },
    'column': {
      'required': {'kind': 'flag'},
      'enum': {'kind': 'values', 'for': scalars},
      'minimum': {'kind': 'value', 'for': numbers + moments},
      'maximum': {'kind': 'value', 'for': numbers + moments},
      'exclusive_minimum': {'kind': 'value', 'for': numbers + moments},
      'exclusive_maximum': {'kind': 'value', 'for': numbers + moments},
      'multiple_of': {'kind': 'positive', 'for': numbers},
      'min_length': {'kind': 'count', 'for': ['varchar']},
      'max_length': {'kind': 'count', 'for': ['varchar']},
      'pattern': {'kind': 'text', 'for': ['varchar']},
      'format': {'kind': 'choice', 'of': assay.format_patterns() | list, 'for': ['varchar']},
      'min_items': {'kind': 'count', 'for': ['list']},
      'max_items': {'kind': 'count', 'for': ['list']},
      'references': {'kind': 'reference', 'for': scalars},
      'from': {'kind': 'field'},
      'expression': {'kind': 'text'},
      'encoding': {'kind': 'choice', 'of': assay.encodings() | list, 'for': numbers + moments},
      'warn': {'kind': 'names'},
      'unit': {'kind': 'text'},
      'pii': {'kind': 'flag'},
    },
  }) %}
{% endmacro %}

{# The columns that Assay adds in some layer, which a contract cannot use. #}
{% macro reserved_columns() %}
  {% do return([
    '_cells', '_delivery', '_document', '_fate', '_fault', '_fields', '_has_key', '_header',
    '_hold', '_ingested_at', '_is_deleted', '_is_json', '_is_record', '_is_replaced',
    '_is_resolved', '_line', '_order', '_raw', '_revision', '_rules', '_sequence', '_status',
    '_undeclared', '_valid_from', '_valid_to', '_version', '_violations', '_warnings',
  ]) %}
{% endmacro %}
