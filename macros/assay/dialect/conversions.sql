{#- SQL for the exact value of `text` as `type`, or null. The arguments are those of convert_exact_number. -#}
{% macro convert_value(text, kind, type, format, enum=none) -%}
  {%- if type.family == 'list' -%}
    {{ assay.convert_list(text, kind, type, format) }}
  {%- elif type.family == 'varchar' -%}
    {{ assay.convert_varchar(text, kind, enum) }}
  {%- else -%}
    {{ {
      'integer': assay.convert_exact_number,
      'numeric': assay.convert_exact_number,
      'double': assay.convert_double,
      'boolean': assay.convert_boolean,
      'date': assay.convert_date,
      'time': assay.convert_time,
      'timestamp': assay.convert_timestamp,
      'timestamptz': assay.convert_timestamptz,
      'uuid': assay.convert_uuid,
      'json': assay.convert_json,
    }[type.family](text, kind, type, format) }}
  {%- endif -%}
{%- endmacro %}

{#- A cell takes the spelling of the one enum value that it matches in another case. -#}
{% macro convert_varchar(text, kind, enum) -%}
  {%- set folded = (enum or []) | map('lower') | list -%}
  {%- set distinct = [] -%}
  {%- for value in enum or [] if folded.count(value | lower) == 1 -%}
    {%- do distinct.append(value) -%}
  {%- endfor -%}
case
  {%- if distinct %}
  when {{ kind }} = 'cell' and {{ text }} not in ({{ assay.literals(enum) }})
    then coalesce([{{ assay.literals(distinct) }}][list_position([{{ assay.literals(distinct | map('lower') | list) }}], lower({{ text }}))], {{ text }})
  {%- endif %}
  when {{ kind }} in ('cell', 'string', 'native') then {{ text }}
end
{%- endmacro %}

{% macro convert_boolean(text, kind, type, format) -%}
case
  when {{ kind }} not in ('cell', 'boolean', 'native') then null
  when lower({{ text }}) in ('true', 't', 'yes', 'y', '1', '1.0') then true
  when lower({{ text }}) in ('false', 'f', 'no', 'n', '0', '0.0') then false
end
{%- endmacro %}

{% macro convert_uuid(text, kind, type, format) -%}
  case when {{ kind }} in ('cell', 'string', 'native') and regexp_full_match({{ text }}, '{{ assay.format_patterns().uuid }}') then try_cast({{ text }} as uuid) end
{%- endmacro %}

{% macro convert_json(text, kind, type, format) -%}
case
  when {{ kind }} = 'string' then to_json({{ text }})
  when {{ kind }} not in ('cell', 'native') or {{ assay.is_strict_json(text) }} then try_cast({{ text }} as json)
end
{%- endmacro %}

{#- A list is a JSON array, also in a cell. It converts only if every item does. -#}
{% macro convert_list(text, kind, type, format) -%}
  {%- set items -%}
    list_transform(
      list_transform(json_extract({{ assay.protect_numbers(text) | indent(4) }}, '$[*]'), lambda _json: {'text': {{ assay.json_text('_json') | indent(4) }}, 'kind': {{ assay.json_kind('_json') | indent(4) }} }),
      lambda _item: {{ assay.convert_value('_item.text', '_item.kind', type.item, format) | indent(6) }}
    )
  {%- endset -%}
case
  when {{ kind }} = 'array' or ({{ kind }} in ('cell', 'native') and starts_with({{ text }}, '[') and {{ assay.is_strict_json(text) }})
    then {{ assay.let('_items', items, 'case when array_length(_items) = list_count(_items) then _items end') }}
end
{%- endmacro %}
