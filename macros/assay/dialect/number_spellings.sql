{#
  Numbers as people write them. A column's spelling in a delivery is one of:
    point, comma    that is the decimal mark
    point?, comma?  it seems to be, but too little shows it to decide 1.234 or 1,234
    plain           nothing shows a decimal comma, so 1.234 has a point, and 1,234 is undecided
#}
{% macro number_pattern(decimal, thousands=none) %}
  {% set marks = {',': ',', '.': '[.]', ' ': '[ \\x{a0}\\x{202f}\\x{2009}]', "'": "['\\x{2019}]"} %}
  {% set wholes = ['[0-9]*'] %}
  {% for mark in ([thousands] if thousands else marks) if mark != decimal %}
    {% do wholes.append('[1-9][0-9]{0,2}(?:%s[0-9]{3})+' % marks[mark]) %}
    {% if mark == ',' %}{% do wholes.append('[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}') %}{% endif %}
  {% endfor %}
  {% do return(assay.literal('[-+]?(?:%s)(?:[%s][0-9]*)?(?:[eE][-+]?[0-9]+)?' % (wholes | join('|'), decimal))) %}
{% endmacro %}

{% macro has_two_readings(text) -%}
  regexp_full_match({{ text }}, '[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}')
{%- endmacro %}

{#- What one cell shows of its column's marks. -#}
{% macro number_sign(text) -%}
case
  when not contains({{ text }}, ',') and not contains({{ text }}, '.') then null
  when not contains({{ text }}, ',') and {{ text }} not like '%.___' and try_cast({{ text }} as double) is not null then 'point'
  when {{ assay.has_two_readings(text) }} then case when contains({{ text }}, '.') then 'lone point' else 'lone comma' end
  when not regexp_matches({{ text }}, '[0-9]') then null
  when regexp_full_match({{ text }}, {{ assay.number_pattern('.') }}) then 'point'
  when regexp_full_match({{ text }}, {{ assay.number_pattern(',') }}) then 'comma'
end
{%- endmacro %}

{#-
  The mark that most cells show. It decides the rest if the other is a stray, and if it is shown by
  two different values or by as many cells as it would decide. One comma does not unsettle
  five dots. `seen` is as in settle_spellings.
-#}
{% macro number_spelling(seen) -%}
{%- set points, commas = seen.count.point, seen.count.comma -%}
case
  when {{ commas }} = 1 and {{ points }} = 0 and {{ seen.count['lone point'] }} >= 5 then 'plain'
  when {{ commas }} > {{ points }} then case
    when {{ assay.is_stray(points, commas) }} and ({{ seen.varies.comma }} or {{ commas }} >= {{ seen.count['lone point'] }} + {{ seen.count['lone comma'] }}) then 'comma'
    else 'comma?' end
  when {{ points }} > {{ commas }} and {{ assay.is_stray(commas, points) }} and ({{ seen.varies.point }} or {{ points }} >= {{ seen.count['lone comma'] }}) then 'point'
  when {{ commas }} = 0 then 'plain'
  else 'point?'
end
{%- endmacro %}

{#- A cell with a point and no other mark; '' if it does not follow `spelling`, and null if that is too unsure. -#}
{% macro respell_number(text, spelling, format) -%}
{%- set decimal = assay.stated_decimal(format) -%}
case
  {%- if decimal %}
  when {{ 'not contains(%s, \'.\') and ' % text if decimal == ',' }}try_cast({{ text }} as double) is not null then {{ text }}
  else {{ assay.without_marks(text, decimal, format.get('thousands')) }}
  {%- else %}
  when ({{ spelling }} in ('plain', 'point') or not contains({{ text }}, '.')) and try_cast({{ text }} as double) is not null then {{ text }}
  when {{ spelling }} not in ('point', 'comma') and {{ assay.has_two_readings(text) }} then null
  when {{ spelling }} in ('comma', 'comma?') then {{ assay.without_marks(text, ',') }}
  else {{ assay.without_marks(text, '.') }}
  {%- endif %}
end
{%- endmacro %}

{% macro without_marks(text, decimal, thousands=none) -%}
  case when regexp_full_match({{ text }}, {{ assay.number_pattern(decimal, thousands) }}) then replace(regexp_replace({{ text }}, '[^-+0-9eE{{ decimal }}]', '', 'g'), ',', '.') else '' end
{%- endmacro %}

{% macro stated_decimal(format) %}
  {% do return(format.get('decimal') or {'.': ',', ',': '.'}.get(format.get('thousands'))) %}
{% endmacro %}

{% macro number_doubt(text, type) -%}
  {{ assay.literal('could have a decimal mark or a thousands mark, and its column does not show which. Add `format: {decimal: ".", thousands: ","}` or `format: {decimal: ",", thousands: "."}` to the contract') }}
{%- endmacro %}
