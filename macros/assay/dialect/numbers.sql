{#
  Conversions give the exact value or null; try_cast alone would round, and accept 0x1F and 1_000.
  `text` is SQL for the value's text, and `kind` for where it came from: 'cell' (a text file),
  'native' (a typed value in its standard spelling), or its JSON kind.
#}
{% macro convert_exact_number(text, kind, type, format) -%}
  {%- set fraction = '[0-9]{0,%d}0*' % type.scale -%}
  {%- set exact = "'[-+]?(?:[0-9]+(?:[.]" ~ fraction ~ ")?" ~ ('|[.][0-9]{1,%d}0*' % type.scale if type.scale else '') ~ ")'" -%}
  {#- A spreadsheet shows a long id as 1.23E+11, so an integer cell may not have an exponent. -#}
  {%- set expanded = assay.without_exponent(text) -%}
case
  when {{ kind }} not in ('cell', 'number', 'native') or {{ text }} is null then null
  when regexp_full_match({{ text }}, {{ exact }}) then try_cast({{ text }} as {{ type.sql }})
  {%- if type.family == 'integer' %}
  when {{ kind }} = 'cell' then null
  {%- endif %}
  else {{ assay.let('_digits', expanded, 'case when regexp_full_match(_digits, %s) then try_cast(_digits as %s) end' % (exact, type.sql)) }}
end
{%- endmacro %}

{% macro convert_double(text, kind, type, format) -%}
case
  when {{ kind }} not in ('cell', 'number', 'native') then null
  when not regexp_full_match({{ text }}, '[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?') then null
  when not isfinite(try_cast({{ text }} as double)) then null
  when try_cast({{ text }} as double) <> 0 or not regexp_matches({{ text }}, '^[^eE]*[1-9]') then try_cast({{ text }} as double)
end
{%- endmacro %}

{#- 1.5e3 as 1500, by moving the point in the text. Text with no exponent is left alone. -#}
{% macro without_exponent(text) -%}
  {%- set parts = "regexp_extract(%s, '^([-+]?)([0-9]+)[.]?([0-9]*)[eE]([-+]?0*[0-9]{1,2})$', ['sign', 'whole', 'fraction', 'exponent'])" % text -%}
  {%- set padded = "repeat('0', 100) || _n.whole || _n.fraction || repeat('0', 100)" -%}
  {%- set point = '100 + length(_n.whole) + cast(_n.exponent as integer)' -%}
  {%- set moved = "case when _n.exponent <> '' then _n.sign || '0' || ltrim(left(%s, %s), '0') || '.' || rtrim(substr(%s, %s + 1), '0') end" % (padded, point, padded, point) -%}
  coalesce({{ assay.let('_n', parts, moved) }}, {{ text }})
{%- endmacro %}
