{#
  Conversions give the exact value or null; try_cast alone would round, and accept 0x1F and 1_000.
  `text` is SQL for the value's text, and `kind` for where it came from: 'cell' (a text file),
  'native' (a typed value in its standard spelling), or its JSON kind.
#}
{% macro convert_exact_number(text, kind, type, format) -%}
  {%- set fraction = '[0-9]{0,%d}0*' % type.scale -%}
  {%- set exact = "'[-+]?(?:[0-9]+(?:[.]" ~ fraction ~ ")?" ~ ('|[.][0-9]{1,%d}0*' % type.scale if type.scale else '') ~ ")'" -%}
  {#- A spreadsheet shows a long id as 1.23E+11, so an integer cell may not have an exponent. -#}
  {%- set plain = assay.without_marks(text, kind, format) -%}
  {%- set expanded = 'case when %s <> \'cell\' then %s else %s end' % (kind, assay.without_exponent(text), plain)
      if type.family == 'integer' else assay.without_exponent(plain) -%}
case
  when {{ kind }} not in ('cell', 'number', 'native') or {{ text }} is null then null
  when {{ kind ~ " <> 'cell' and " if assay.number_marks(format).decimal == ',' }}regexp_full_match({{ text }}, {{ exact }}) then try_cast({{ text }} as {{ type.sql }})
  else {{ assay.let('_digits', expanded, 'case when regexp_full_match(_digits, %s) then try_cast(_digits as %s) end' % (exact, type.sql)) }}
end
{%- endmacro %}

{% macro convert_double(text, kind, type, format) -%}
  {%- set plain = assay.without_marks(text, kind, format) -%}
case
  when {{ kind }} not in ('cell', 'number', 'native') then null
  when not regexp_full_match({{ plain }}, '[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?') then null
  when not isfinite(try_cast({{ plain }} as double)) then null
  when try_cast({{ plain }} as double) <> 0 or not regexp_matches({{ plain }}, '^[^eE]*[1-9]') then try_cast({{ plain }} as double)
end
{%- endmacro %}

{% macro number_marks(format) %}
  {% set thousands = format.get('thousands') %}
  {% do return({'thousands': thousands, 'decimal': format.get('decimal', ',' if thousands == '.' else '.')}) %}
{% endmacro %}

{#- A cell written with the contract's decimal and thousands marks, respelled; null if it does not follow them. -#}
{% macro without_marks(text, kind, format) -%}
  {%- set marks = assay.number_marks(format) -%}
  {%- if marks.decimal == '.' and not marks.thousands -%}
    {{ text }}
  {%- else -%}
    {%- set group = {' ': '[ \\x{a0}\\x{202f}]', "'": "['\\x{2019}]"}.get(marks.thousands, '[%s]' % marks.thousands) -%}
    {%- set whole = '(?:[0-9]*|[1-9][0-9]{0,2}(?:%s[0-9]{3})+)' % group if marks.thousands else '[0-9]*' -%}
    {%- set ungrouped = "regexp_replace(%s, %s, '', 'g')" % (text, assay.literal(group)) if marks.thousands else text -%}
    {%- set shape = assay.literal('[-+]?%s(?:[%s][0-9]*)?(?:[eE][-+]?[0-9]+)?' % (whole, marks.decimal)) -%}
    case when {{ kind }} <> 'cell' then {{ text }} when regexp_full_match({{ text }}, {{ shape }}) then replace({{ ungrouped }}, ',', '.') end
  {%- endif -%}
{%- endmacro %}

{#- 1.5e3 as 1500, by moving the point in the text. Text with no exponent is left alone. -#}
{% macro without_exponent(text) -%}
  {%- set parts = "regexp_extract(%s, '^([-+]?)([0-9]+)[.]?([0-9]*)[eE]([-+]?0*[0-9]{1,2})$', ['sign', 'whole', 'fraction', 'exponent'])" % text -%}
  {%- set padded = "repeat('0', 100) || _n.whole || _n.fraction || repeat('0', 100)" -%}
  {%- set point = '100 + length(_n.whole) + cast(_n.exponent as integer)' -%}
  {%- set moved = "case when _n.exponent <> '' then _n.sign || '0' || ltrim(left(%s, %s), '0') || '.' || rtrim(substr(%s, %s + 1), '0') end" % (padded, point, padded, point) -%}
  coalesce({{ assay.let('_n', parts, moved) }}, {{ text }})
{%- endmacro %}
