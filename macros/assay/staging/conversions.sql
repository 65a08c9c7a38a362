{#-
  SQL for the exact value of `text` as `type`, or null. See functions/create.sql for `text` and `kind`.
  `decoded_item` is SQL for the {text, kind} of a list's `_sent` item with its encoding undone.
-#}
{% macro convert_value(text, kind, type, format, enum=none, decoded_item=none) -%}
  {%- set value = text ~ ', ' ~ kind -%}
  {%- if type.family == 'list' -%}
    {%- set item = assay.convert_value('_item.text', '_item.kind', type.item, format) -%}
    {%- set items = 'assay_json_items(%s)' % value -%}
    {%- if decoded_item -%}
      {%- set items = assay.sql_call('list_transform', [items, 'lambda _sent: ' ~ decoded_item]) -%}
    {%- endif -%}
    assay_complete_list(list_transform({{ items }}, lambda _item: {{ item }}))
  {%- elif type.family == 'integer' -%}
    try_cast(assay_integer_digits({{ value }}) as {{ type.sql }})
  {%- elif type.family == 'numeric' and type.scale -%}
    try_cast(assay_decimal_digits({{ value }}, {{ type.scale }}) as {{ type.sql }})
  {%- elif type.family == 'numeric' -%}
    try_cast(assay_whole_digits({{ value }}) as {{ type.sql }})
  {%- elif type.family in ['date', 'timestamp', 'timestamptz'] -%}
    {{ assay.convert_moment(text, kind, type.family, format) }}
  {%- elif type.family == 'varchar' and enum -%}
    {{ assay.convert_enum(text, kind, enum) }}
  {%- else -%}
    assay_{{ type.family }}({{ value }})
  {%- endif -%}
{%- endmacro %}

{#- A cell takes the spelling of the one enum value that it matches in another case. -#}
{% macro convert_enum(text, kind, enum) -%}
  {%- set in_lower_case = enum | map('lower') | list -%}
  {%- set first, last = dict(zip(in_lower_case | reverse, enum | reverse)), dict(zip(in_lower_case, enum)) -%}
  {%- set distinct = last.values() | select('in', set(first.values())) | list -%}
  {%- if distinct -%}
    {%- set lists = ['[%s]' % assay.literals(distinct), '[%s]' % assay.literals(distinct | map('lower') | list)] -%}
case when {{ kind }} = 'cell'
    and {{ assay.breaks_enum(text, enum, {'family': 'varchar'}) }}
    then {{ assay.sql_call('assay_respell', [text] + lists) | indent(4) }}
    else assay_varchar({{ text }}, {{ kind }}) end
  {%- else -%}
    assay_varchar({{ text }}, {{ kind }})
  {%- endif -%}
{%- endmacro %}

{#- The contract's pattern is tried first. Then ISO 8601, unless that would swap the pattern's day and month. -#}
{% macro convert_moment(text, kind, family, format) -%}
  {%- set standard = 'assay_%s(%s, %s)' % (family, text, kind) -%}
  {%- if family == 'timestamptz' and 'timezone' in format -%}
    {%- set local = assay.convert_moment(text, kind, 'timestamp', format) -%}
    {%- set instant = assay.sql_call('assay_only_instant', [local, assay.literal(format.timezone)]) -%}
    {%- set standard = assay.sql_call('assay_timestamptz_or', [text, kind, instant]) -%}
  {%- endif -%}
  {%- set key = family.removesuffix('tz') -%}
  {%- if key not in format or ('%z' in format[key]) != (family == 'timestamptz') -%}
    {{ standard }}
  {%- else -%}
    {%- set declared = 'assay_parse_%s(%s, %s, %s)' % (key, text, kind, assay.literal(format[key])) -%}
    {%- if modules.re.match('%Y-%-?d', format[key]) -%}
      case when {{ kind }} = 'native' then {{ standard }} else {{ declared }} end
    {%- else -%}
      {{ assay.sql_call('coalesce', [declared, standard]) }}
    {%- endif -%}
  {%- endif -%}
{%- endmacro %}
