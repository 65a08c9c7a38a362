{#
  DuckDB reads a JSON number of more than 15 digits as a double and loses the rest. In a document with
  such a number, each number N is wrapped as {"":"N","":0} before parsing, and unwrapped after.
  No record can have that text itself, since one with a repeated key is malformed.
#}
{% macro protect_numbers(document) %}{% do return(adapter.dispatch('protect_numbers', 'assay')(document)) %}{% endmacro %}

{% macro default__protect_numbers(document) -%}
  case
    when {{ assay.has_long_number(document) }}
      then left(regexp_replace(
        {{ document }} || ' 0',
        '((?:"(?:[^"\\]|\\.)*"|[^"0-9-])*)(-?[0-9][0-9.eE+-]*)', '\1{"":"\2","":0}', 'g'
      ), -14)
    else {{ document }}
  end
{%- endmacro %}

{% macro has_long_number(document) -%}
  regexp_matches({{ document }}, '[:,\[]\s*-?(?:[0-9][0-9.]{15}|[0-9.]+[eE])')
{%- endmacro %}

{% macro wrapped_number() -%}
  '[{]"":"([0-9.eE+-]+)","":0[}]'
{%- endmacro %}

{#- The kind of a value taken from a protected document: string, number, boolean, array, object or null. -#}
{% macro json_kind(value) -%}
  case ascii({{ value }})
    when 34 then 'string' when 91 then 'array' when 110 then null when 116 then 'boolean' when 102 then 'boolean'
    when 123 then case when regexp_full_match({{ value }}, {{ assay.wrapped_number() }}) then 'number' else 'object' end
    else case when {{ value }} is not null then 'number' end
  end
{%- endmacro %}

{#- The same value as text: a string without its quotes, anything else as written. -#}
{% macro json_text(value) -%}
  case ascii({{ value }})
    when 34 then case when contains({{ value }}, '\') then json_extract_string({{ value }}, '$') else replace({{ value }}, '"', '') end
    when 91 then regexp_replace({{ value }}, {{ assay.wrapped_number() }}, '\1', 'g')
    when 123 then regexp_replace({{ value }}, {{ assay.wrapped_number() }}, '\1', 'g')
    else nullif(cast({{ value }} as varchar), 'null')
  end
{%- endmacro %}

{% macro json_pointer(segments) -%}
  {%- set escaped = segments | map('replace', '~', '~0') | map('replace', '/', '~1') | list -%}
  {{ assay.literal(([''] + escaped) | join('/')) }}
{%- endmacro %}

{#- True for what json_valid lets through and JSON does not allow: a trailing comma, NaN or Infinity. -#}
{% macro is_lax_json(text) -%}
  regexp_matches({{ assay.without_strings(text) }}, '(?i),\s*[\]}]|nan|inf')
{%- endmacro %}

{% macro without_strings(text) -%}
  regexp_replace({{ text }}, '"(?:[^"\\]|\\.)*"', '""', 'g')
{%- endmacro %}

{% macro is_strict_json(text) -%}
  (json_valid({{ text }}) and not {{ assay.is_lax_json(text) }})
{%- endmacro %}

{#- False for most documents that have no such key, without parsing them. -#}
{% macro may_have_key(document, key) -%}
  (contains({{ document }}, '"{{ key }}"') or contains({{ document }}, '\u00'))
{%- endmacro %}
