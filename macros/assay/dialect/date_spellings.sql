{#
  Dates and times as people write them, with a year of four digits. A column's spelling in a
  delivery is `day first`, `month first` or `plain`, which leaves 03/01/2025 undecided.
#}
{% macro date_parts(text) -%}
  {%- set year, small, name = '[1-9][0-9]{3}', '[0-9]{1,2}', '[A-Za-z]{3,9}' -%}
  {%- set days = [
    small ~ '[-./] ?' ~ small ~ '[-./] ?' ~ year,
    year ~ '[-./]' ~ small ~ '[-./]' ~ small,
    '(?:19|20)[0-9]{6}',
    small ~ '[-./ ]*' ~ name ~ '[-./, ]*' ~ year,
    name ~ '[. ]+' ~ small ~ ',? ' ~ year,
  ] -%}
  regexp_extract({{ text }}, '^({{ days | join("|") }})(?:(?:T|,? +)(.+))?$', ['day', 'clock'])
{%- endmacro %}

{% macro read_day(day, patterns) -%}
  cast(try_strptime(regexp_replace(replace(lower({{ day }}), 'sept ', 'sep '), '[-./, ]+', ' ', 'g'), [{{ assay.literals(patterns) }}]) as date)
{%- endmacro %}

{% macro may_need_order(text) -%}
  regexp_matches({{ text }}, '^[0-9]{1,2}[-./] ?[0-9]')
{%- endmacro %}

{#- The part of a cell that counts when asking whether two cells differ. -#}
{% macro date_witness(text) -%}
  {{ assay.read_day(assay.date_parts(text) ~ '.day', ['%d %m %Y', '%m %d %Y']) }}
{%- endmacro %}

{#- What one cell shows of its column's order: only a real date with a day above 12 shows anything. -#}
{% macro date_sign(text) -%}
case
  when {{ text }} like '____-__-__%' or not {{ assay.may_need_order(text) }} then null
  when day({{ assay.date_witness(text) }}) > 12
    then case when regexp_matches({{ text }}, '^(?:1[3-9]|[23][0-9])') then 'day first' else 'month first' end
end
{%- endmacro %}

{% macro date_spelling(seen) -%}
case
  {%- for order, other in [['day first', 'month first'], ['month first', 'day first']] %}
  when {{ seen.varies[order] }} and {{ assay.is_stray(seen.count[other], seen.count[order]) }} then '{{ order }}'
  {%- endfor %}
  else 'plain'
end
{%- endmacro %}

{#- A cell in ISO 8601; '' if it is no date under `spelling`, and null if it could be two. -#}
{% macro respell_date(text, spelling, format) -%}
{%- set by_day, by_month = assay.read_day('_date.day', ['%d %m %Y']), assay.read_day('_date.day', ['%m %d %Y']) -%}
{%- set iso -%}
case when {{ spelling }} <> 'plain' or not {{ assay.may_need_order('_date.day') }} or coalesce({{ by_day }} = {{ by_month }}, true) then coalesce(
  cast(case
    when not {{ assay.may_need_order('_date.day') }}
      then {{ assay.read_day('_date.day', ['%Y %m %d', '%Y%m%d', '%d %b %Y', '%d %B %Y', '%d%b%Y', '%b %d %Y', '%B %d %Y']) }}
    when {{ spelling }} = 'day first' then {{ by_day }}
    when {{ spelling }} = 'month first' then {{ by_month }}
    else coalesce({{ by_day }}, {{ by_month }})
  end as varchar) || case when _date.clock = '' then '' else ' ' || {{ assay.respell_clock('_date.clock') | indent(2) }} end,
  ''
) end
{%- endset -%}
case
  when {{ text }} like '____-__-__%' and {{ text }} not like '%M' and {{ text }} not like '%m' then {{ text }}
  else {{ assay.let('_date', assay.date_parts(text), iso) | indent(2) }}
end
{%- endmacro %}

{#- 5:30 PM as 17:30. Any other text is left alone. -#}
{% macro respell_clock(text, spelling=none, format=none) -%}
{%- set twelve = "'(?i)^(0?[1-9]|1[0-2])(:[0-9:.]+)[ \\x{202f}]?([ap])m$'" -%}
case
  when not regexp_matches({{ text }}, {{ twelve }}) then {{ text }}
  else (cast(split_part({{ text }}, ':', 1) as integer) % 12 + case when {{ text }} ilike '%pm' then 12 else 0 end) || regexp_extract({{ text }}, {{ twelve }}, 2)
end
{%- endmacro %}

{#- The message, with the two patterns that would read this cell. -#}
{% macro date_doubt(text, type) -%}
  {%- set key = 'date' if type.family == 'date' else 'timestamp' -%}
  {%- set pattern = namespace(sql=text) -%}
  {%- for found, code in [
    ['^[0-9]+(\\D+)[0-9]+(\\D+)[0-9]{4}', '%d\\1%m\\2%Y'],
    ['[0-9]+(:[0-9:.]+\\s?)[AaPp][Mm]$', '%I\\1%p'],
    ['([ T])[0-9]+:', '\\1%H:'],
    ['(%[HI]):[0-9]+', '\\1:%M'],
    ['%M:[0-9]+', '%M:%S'],
    ['%S[.][0-9]+', '%S.%f'],
    ['(?:[-+][0-9:]+|Z)$', '%z'],
  ] -%}
    {%- set pattern.sql = 'regexp_replace(%s, %s, %s)' % (pattern.sql, assay.literal(found), assay.literal(code)) -%}
  {%- endfor -%}
  {%- set message = "format('could have the day or the month first, and its column does not show which. Add `format: {{%s: \"{}\"}}` or `format: {{%s: \"{}\"}}` to the contract', _pattern, '%%m' || regexp_replace(substr(_pattern, 3), '%%m', '%%d'))" % (key, key) -%}
  {{ assay.let('_pattern', "regexp_extract(%s, '^[-./ ,:T%%dmYHIMSfpz]*')" % pattern.sql, message) }}
{%- endmacro %}
