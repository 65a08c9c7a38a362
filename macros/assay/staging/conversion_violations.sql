{#
  A value that does not convert is a failure. Its violation is the first particular cause, or else its type. Those take
  much SQL, so it is written once and applied to a record's list of failures, which gives ":failures".
#}
{% macro conversion_violations(column, contract, flag) -%}
  {%- set own = 'assay_failure_of(":failures", %s)' % assay.literal(column.name) -%}
  {%- set causes = assay.causes_in_source(column, contract) -%}
  {{ assay.only_if(flag, assay.sql_call('coalesce', causes + [own])) if causes else own }}
{%- endmacro %}

{#- SQL for a list of the column's value as a failure, where the `flag` says that it is one. -#}
{% macro failed_conversion(column, contract, flag) -%}
  {%- set type = column.type -%}
  {%- set of_items = contract.delivery == 'cdc' and 'item' in type and assay.encodings_for(type.item) -%}
  {%- set decoded = ', once decoded as ' ~ column.rules.encoding if 'encoding' in column.rules
      else '. If its items are encoded, give the column an `encoding`: ' ~ of_items if of_items else '' -%}
  {%- set usual = type.family in ['integer', 'timestamptz'] and assay.usual_type_message(type.family) -%}
  {%- set message = 'must be ' ~ assay.type_message(type, contract.format) ~ decoded -%}
  {{ assay.sql_call('assay_failure', [
    flag, assay.literal(column.name), column.given, column.source, column.kind if column.decoded else 'null',
    column.standard, assay.literal(type.name), 'true' if column.locale else 'false',
    'null' if message == usual else assay.long_literal(message),
  ]) }}
{%- endmacro %}

{#- `tests` are those with a `failure`. -#}
{% macro explain_failures(tests, columns, format) -%}
{%- set causes = [] -%}
{%- if columns | selectattr('type.family', 'eq', 'timestamptz') | list -%}
  {%- set local = assay.convert_moment('_failure.standard', '_failure.kind', 'timestamp', format) -%}
  {%- set message = 'is a time that the clocks skipped or showed twice in %s. Send it with its offset' -%}
  {%- do causes.append("case when _failure.type_name = 'timestamptz' then\n    %s end" % (
    assay.sql_call('assay_violation', [
      local ~ ' is not null', "'ambiguous'", '_failure.field', '_failure.given',
      assay.long_literal(message % format.timezone),
    ]) if 'timezone' in format else 'assay_no_offset(_failure, %s)' % local
  )) -%}
{%- endif -%}
case when {{ assay.wrap(tests | map(attribute='is_broken'), ' or', 100) | indent(4) }}
then list_transform(list_concat(
    {{ tests | map(attribute='failure') | join(',\n') | indent(4) }}
), lambda _failure: ({{ assay.sql_call('coalesce', causes + ['assay_cause(_failure)']) }})[1]) end
{%- endmacro %}

{# The causes that a value's kind shows. #}
{% macro causes_in_source(column, contract) %}
  {% set is_cdc, family, causes = contract.delivery == 'cdc', column.type.family, [] %}
  {% set encodings = assay.encodings_for(column.type) %}
  {% for applies, kind, rule, message in [
    [not column.slot, 'failed', 'type', 'could not be worked out: its expression raised an error on this record'],
    [is_cdc and encodings, 'encoded', 'ambiguous',
      'is encoded, and neither the event nor the contract says how. Give the column an `encoding`: ' ~ encodings],
    [is_cdc, 'unavailable', 'ambiguous',
      "is Debezium's placeholder for an unchanged value. Set REPLICA IDENTITY FULL on the source table"],
    [family == 'date' and 'date' not in contract.format, 'string', 'type',
      'must be a real date, written YYYY-MM-DD. For another spelling in JSON, give the contract a `format.date`;'
      ~ ' for a text that means null, `format.null_values`'],
  ] if applies %}
    {% do causes.append(assay.violation("%s = '%s'" % (column.kind, kind), rule, column.name, column.given, message)) %}
  {% endfor %}
  {% do return(causes) %}
{% endmacro %}

{#- Where the contract says nothing of its format. The SQL functions have the commonest. -#}
{% macro usual_type_message(family) %}must be {{ assay.type_message({'family': family}, {}) }}{% endmacro %}

{# What a value of this type looks like. #}
{% macro type_message(type, format) %}
  {% if type.family == 'list' %}
    {% set limits = assay.integer_ranges().get(type.item.name) %}
    {% set item = assay.type_message(type.item, format) ~ (' from ' ~ limits | join(' to ') if limits else '') %}
    {% do return('a JSON array with no null, in which each item is ' ~ item) %}
  {% elif type.family == 'numeric' %}
    {% set mark = assay.stated_decimal(format) %}
    {% do return('a number with at most %s digits before the decimal mark and %s after it, written %s' % (
      type.precision - type.scale, type.scale, 'with "%s"' % mark if mark else 'like the rest of its column'
    )) %}
  {% endif %}
  {% set or_stated = ' or as the contract says in format.timestamp' %}
  {% do return({
    'integer': 'a whole number',
    'double': 'a finite number',
    'boolean': 'true or false',
    'varchar': 'text',
    'date': 'a real date, written ' ~ format.get(
      'date', 'like the rest of its column and with a four-digit year, or as the contract says in format.date'
    ),
    'time': 'a time of day, written HH:MM:SS',
    'timestamp': 'a real time with no offset, written ' ~ format.get('timestamp', 'YYYY-MM-DD HH:MM:SS' ~ or_stated),
    'timestamptz': 'a real time with its offset, written '
      ~ format.get('timestamp', 'YYYY-MM-DDTHH:MM:SSZ' ~ or_stated),
    'uuid': 'a UUID',
    'json': 'valid JSON',
  }[type.family]) %}
{% endmacro %}
