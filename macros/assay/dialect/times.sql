{# Exact conversions of dates and times. The arguments are those of convert_exact_number. #}
{% macro time_patterns() %}
  {% do return({
    'day': '(?:[1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])-[0-9]{2}-[0-9]{2}',
    'clock': '(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,6}0*)?)?',
    'offset': ' ?(?:[Zz]|UTC|[-+](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?)',
  }) %}
{% endmacro %}

{% macro convert_date(text, kind, type, format) -%}
  {%- set day = assay.time_patterns().day -%}
  {%- set standard -%}
case
  when {{ kind }} = 'string' and regexp_full_match({{ text }}, '{{ day }}') then try_cast({{ text }} as date)
  when {{ kind }} in ('cell', 'native') and regexp_full_match({{ text }}, '{{ day }}(?:[T ]0?0:00(?::00(?:[.]0+)?)?)?') then try_cast(left({{ text }}, 10) as date)
end
  {%- endset -%}
  {%- if 'date' in format -%}
    {%- set parsed = assay.parse_with(text, kind, format.date) -%}
    {{ assay.either_spelling("case when cast(%s as time) = time '00:00' then cast(%s as date) end" % (parsed, parsed), standard, kind, format.date) }}
  {%- else -%}
    {{ standard }}
  {%- endif -%}
{%- endmacro %}

{% macro convert_time(text, kind, type, format) -%}
  case when {{ kind }} in ('cell', 'string', 'native') and regexp_full_match({{ text }}, '{{ assay.time_patterns().clock }}') then try_cast({{ text }} as time) end
{%- endmacro %}

{% macro convert_timestamp(text, kind, type, format) -%}
  {%- set patterns = assay.time_patterns() -%}
  {%- set standard -%}
case
  when {{ kind }} in ('cell', 'string', 'native') and regexp_full_match({{ text }}, '{{ patterns.day }}[Tt ]{{ patterns.clock }}') then try_cast(replace({{ text }}, 't', 'T') as timestamp)
  when {{ kind }} in ('cell', 'native') and regexp_full_match({{ text }}, '{{ patterns.day }}') then try_cast({{ text }} as timestamp)
end
  {%- endset -%}
  {%- if '%z' not in format.get('timestamp', '%z') -%}
    {{ assay.either_spelling(assay.parse_with(text, kind, format.timestamp), standard, kind, format.timestamp) }}
  {%- else -%}
    {{ standard }}
  {%- endif -%}
{%- endmacro %}

{% macro convert_timestamptz(text, kind, type, format) -%}
  {%- set patterns = assay.time_patterns() -%}
  {%- set standard -%}
case
  when {{ kind }} not in ('cell', 'string', 'native') then null
  when regexp_full_match({{ text }}, '{{ patterns.day }}[Tt ]{{ patterns.clock }}{{ patterns.offset }}')
    then coalesce(try_cast({{ text }} as timestamptz), try_cast(regexp_replace(upper({{ text }}), ' ([-+Z])', '\1') as timestamptz))
  {%- if 'timezone' in format %}
  else {{ assay.let('_local', assay.convert_timestamp(text, kind, type, format), assay.only_instant('_local', format.timezone)) | indent(2) }}
  {%- endif %}
end
  {%- endset -%}
  {%- if '%z' in format.get('timestamp', '') -%}
    {{ assay.either_spelling(assay.parse_with(text, kind, format.timestamp), standard, kind, format.timestamp) }}
  {%- else -%}
    {{ standard }}
  {%- endif -%}
{%- endmacro %}

{#- The instant of a local time; null where the clocks skipped it or showed it twice. -#}
{% macro only_instant(local, timezone) -%}
  {%- set zone = assay.literal(timezone) -%}
  {%- set instant = 'timezone(%s, %s)' % (zone, local) -%}
  case when timezone({{ zone }}, {{ instant }}) = {{ local }}
  {%- for minutes in [30, 60, 120] %} and timezone({{ zone }}, {{ instant }} - to_minutes({{ minutes }})) <> {{ local }}{% endfor %} then {{ instant }} end
{%- endmacro %}

{#- strptime reads "infinity", and takes 24 as the year 24; neither gets through here. -#}
{% macro parse_with(text, kind, pattern) -%}
  {%- set parsed = 'try_strptime(%s, %s)' % (text, assay.literal(pattern)) -%}
  case when {{ kind }} in ('cell', 'string') and regexp_matches({{ text }}, '[0-9]') and year({{ parsed }}) >= 1000 then {{ parsed }} end
{%- endmacro %}

{#- The contract's spelling, then ISO 8601, unless that would swap the contract's day and month. -#}
{% macro either_spelling(declared, standard, kind, pattern) -%}
  {%- if modules.re.match('%Y-%-?d', pattern) -%}
    case when {{ kind }} = 'native' then {{ standard }} else {{ declared }} end
  {%- else -%}
    coalesce({{ declared }}, {{ standard }})
  {%- endif -%}
{%- endmacro %}
