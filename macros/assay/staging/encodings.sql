{# The `encoding` column key: how a producer writes a value that JSON has no type for, and for which columns. #}
{% macro encodings() %}
  {% set moments = ['date', 'time', 'timestamp', 'timestamptz'] %}
  {% set numbers = ['integer', 'numeric', 'double'] %}
  {% do return({
    'days': ['date'],
    'seconds': moments,
    'milliseconds': moments,
    'microseconds': moments,
    'nanoseconds': moments,
    'base64': ['integer', 'numeric'],
    'string': numbers,
  }) %}
{% endmacro %}

{#-
  A column's encoding in one record, as {name, meaning, scale}: the one in the event's schema
  wrapper, else the contract's.
-#}
{% macro encoding_of(column, contract) -%}
  {%- set stated = "{'name': %s, 'meaning': '%s', 'scale': %d}" % (
    assay.literal(column.rules.encoding) if 'encoding' in column.rules else 'cast(null as varchar)', column.type.family, column.type.get('scale', 0)
  ) -%}
  {%- if contract.delivery != 'cdc' or not column.slot -%}
    {{ stated }}
  {%- else -%}
    {%- set wrapped -%}
case
  {%- for logical, name, meaning in [
    ['Date', 'days', 'date'],
    ['Timestamp', 'milliseconds', 'timestamp'], ['MicroTimestamp', 'microseconds', 'timestamp'], ['NanoTimestamp', 'nanoseconds', 'timestamp'],
    ['Time', 'milliseconds', 'time'], ['MicroTime', 'microseconds', 'time'], ['NanoTime', 'nanoseconds', 'time'],
    ['Decimal', 'base64', 'numeric'], ['VariableScaleDecimal', 'scaled', 'numeric'], ['Json', 'json', 'json'],
  ] %}
  when regexp_full_match(_field.name, '(io.debezium.(time|data)|org.apache.kafka.connect.data).{{ logical }}')
    then {'name': '{{ name }}', 'meaning': '{{ meaning }}', 'scale': try_cast(_field.parameters.scale as integer)}
  {%- endfor %}
  {%- if column.type.family in assay.encodings().string %}
  when _field.type = 'string' then {'name': 'string', 'meaning': 'numeric', 'scale': 0}
  {%- endif %}
end
    {%- endset -%}
    {%- set described = 'list_filter(":schema", lambda _field: _field.field = %s)[1]' % assay.literal(contract.fields[column.slot].name) -%}
    coalesce(case when ":schema" is not null then {{ assay.let('_field', described, wrapped) }} end, {{ stated }})
  {%- endif -%}
{%- endmacro %}

{#- {text, kind} with the encoding undone. The kind is 'encoded' when a change event needs one and none is stated. -#}
{% macro decode_value(text, kind, encoding, column, contract) -%}
  {%- set family = column.type.family -%}
case
  {%- for slot in column.slots if contract.delivery == 'cdc' %}
  when {{ assay.identifier(slot ~ ':field') }} = '__debezium_unavailable_value' then {'text': '', 'kind': 'unavailable'}
  {%- endfor %}
  when {{ text }} is null then null
  {%- if family in assay.encodings().seconds %}
  when {{ encoding }}.name in ('days', 'seconds', 'milliseconds', 'microseconds', 'nanoseconds')
    and {{ kind }} in ('number', 'cell', 'native') and regexp_full_match({{ text }}, '-?[0-9]+')
    then {'text': {{ assay.decode_epoch(text, encoding) | indent(4) }}, 'kind': 'native'}
  {%- elif family == 'json' %}
  when {{ encoding }}.name = 'json' and {{ kind }} = 'string' then {'text': {{ text }}, 'kind': 'native'}
  {%- else %}
  when {{ encoding }}.name = 'string' and {{ kind }} = 'string' then {'text': {{ text }}, 'kind': 'number'}
  when {{ encoding }}.name = 'base64' and {{ kind }} in ('string', 'cell')
    then {'text': {{ assay.decode_decimal(text, encoding ~ '.scale') | indent(4) }}, 'kind': 'number'}
  when {{ encoding }}.name = 'scaled' and {{ kind }} = 'object'
    then {'text': {{ assay.decode_decimal("json_extract_string(%s, '/value')" % text, "json_extract_string(%s, '/scale')" % text) | indent(4) }}, 'kind': 'number'}
  {%- endif %}
  {%- if contract.delivery == 'cdc' and family in assay.encodings().seconds + assay.encodings().string %}
  when {{ encoding }}.name is null and {{ kind }} = '{{ 'number' if family in assay.encodings().seconds else 'string' }}'
    and regexp_full_match({{ text }}, '-?[0-9]+(?:[.][0-9]+)?|(?:[A-Za-z0-9+/=]{4})+')
    then {'text': {{ text }}, 'kind': 'encoded'}
  {%- endif %}
  else {'text': {{ text }}, 'kind': {{ kind }} }
end
{%- endmacro %}

{#- A count since 1970, or since midnight, in ISO 8601. Null if it is finer than a microsecond. -#}
{% macro decode_epoch(text, encoding) -%}
  {%- set nanos -%}
    try(cast({{ text }} as hugeint) * case {{ encoding }}.name
      when 'days' then 86400000000000 when 'seconds' then 1000000000 when 'milliseconds' then 1000000 when 'microseconds' then 1000 else 1
    end)
  {%- endset -%}
  {%- set moment = 'try(make_timestamp(cast(_nanos // 1000 as bigint)))' -%}
  {%- set spelled -%}
    case
      when _nanos % 1000 <> 0 then null
      when {{ encoding }}.meaning <> 'time' then cast({{ moment }} as varchar) || case when {{ encoding }}.meaning = 'timestamptz' then 'Z' else '' end
      when _nanos >= 0 and _nanos < 86400000000000 then substr(cast({{ moment }} as varchar), 12)
    end
  {%- endset -%}
  {{ assay.let('_nanos', nanos, spelled) }}
{%- endmacro %}

{#- Kafka Connect's decimal, a big-endian two's complement integer in base64, as <integer>e<-scale>. -#}
{% macro decode_decimal(text, scale) -%}
  {%- set unscaled -%}
    try(list_reduce(
      list_transform(regexp_extract_all(_hex, '.'), lambda _digit: cast(strpos('123456789ABCDEF', _digit) as hugeint)),
      lambda _total, _next: _total * 16 + _next,
      cast(case when _hex >= '8' then -1 else 0 end as hugeint)
    ))
  {%- endset -%}
  {{ assay.let('_hex', "nullif(try(hex(from_base64(%s))), '')" % text, unscaled) }} || 'e' || (0 - try_cast({{ scale }} as integer))
{%- endmacro %}
