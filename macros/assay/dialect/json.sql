{#
  DuckDB reads a JSON number of more than 15 digits as a double and loses the rest. A document with
  such a number has its numbers wrapped in marked strings before parsing, and unwrapped after.
#}
{% macro protect_numbers(document) -%}
  case
    when regexp_matches({{ document }}, '[:,\[]\s*-?(?:[0-9][0-9.]{15}|[0-9.]+[eE])')
      then left(regexp_replace(
        {{ document }} || ' 0',
        '((?:"(?:[^"\\]|\\.)*"|[^"0-9-])*)(-?[0-9][0-9.eE+-]*)', '\1"assay:number:\2:"', 'g'
      ), -18)
    else {{ document }}
  end
{%- endmacro %}

{#- One value taken from a protected document, as exact JSON text. -#}
{% macro restore_numbers(value) -%}
  regexp_replace({{ value }}, '"assay:number:([0-9.eE+-]+):"', '\1', 'g')
{%- endmacro %}

{#- The kind of a value taken from a protected document: string, number, boolean, array, object or null. -#}
{% macro json_kind(value) -%}
  case ascii({{ value }})
    when 34 then case when starts_with({{ value }}, '"assay:number:') then 'number' else 'string' end
    when 91 then 'array' when 123 then 'object' when 110 then null when 116 then 'boolean' when 102 then 'boolean'
    else case when {{ value }} is not null then 'number' end
  end
{%- endmacro %}

{#- The same value as text: a string without its quotes, anything else as written. -#}
{% macro json_text(value) -%}
  case
    when contains({{ value }}, '"assay:number:') then {{ assay.restore_numbers(value) }}
    when ascii({{ value }}) = 34 then json_extract_string({{ value }}, '$')
    else nullif(cast({{ value }} as varchar), 'null')
  end
{%- endmacro %}

{% macro json_pointer(segments) -%}
  {%- set escaped = segments | map('replace', '~', '~0') | map('replace', '/', '~1') | list -%}
  {{ assay.literal(([''] + escaped) | join('/')) }}
{%- endmacro %}

{#- Stricter than json_valid, which lets trailing commas, NaN and Infinity through. -#}
{% macro is_strict_json(text) -%}
  (json_valid({{ text }}) and not regexp_matches(regexp_replace({{ text }}, '"(?:[^"\\]|\\.)*"', '""', 'g'), '(?i),\s*[\]}]|nan|inf'))
{%- endmacro %}
