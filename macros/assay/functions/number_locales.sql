{#
  Numbers as people write them. A column's locale in a delivery is one of:
    point, comma    that is the decimal mark
    point?, comma?  it seems to be, but there is too little evidence to decide 1.234 or 1,234
    unknown         nothing shows a decimal comma, so 1.234 has a point, and 1,234 is ambiguous
  A negative number has a minus before or after it, or is in brackets.
#}
{% macro number_locale_functions() %}
create macro assay_point_pattern() as
    {{ assay.number_pattern('.') }};

create macro assay_comma_pattern() as
    {{ assay.number_pattern(',') }};

create macro assay_has_two_readings(text) as
    regexp_full_match(text, '{{ assay.with_sign('[1-9][0-9]{0,2}[.,][0-9]{3}') }}');

-- What one cell shows of its column's decimal mark.
create macro assay_number_evidence(text, kind) as
    case when kind = 'cell' then case
        when not contains(text, ',') and not contains(text, '.') then null
        when not contains(text, ',') and text not like '%.___' and try_cast(text as double) is not null then 'point'
        when assay_has_two_readings(text) then case when contains(text, '.') then 'lone point' else 'lone comma' end
        when not regexp_matches(text, '[0-9]') then null
        when regexp_full_match(text, assay_point_pattern()) then 'point'
        when regexp_full_match(text, assay_comma_pattern()) then 'comma'
    end end;

-- An aggregate: how many cells show something, and the least and greatest of their values.
create macro assay_tally(shows, shown) as
    {
        'cells': count(case when shows then 1 end),
        'low': min(case when shows then shown end),
        'high': max(case when shows then shown end)
    };

create macro assay_number_tally(evidence, text) as
    {
        {{ assay.number_tally_members() | indent(8) }}
    };

create macro assay_is_stray(cells, among) as
    cells <= 1 or 10 * cells <= among;

-- The mark that most cells show. It decides the rest if the other is a stray, and if it is shown by two
-- different values or by as many cells as it would decide. One comma does not unsettle five dots.
create macro assay_decimal_mark(points, commas, lone_points, lone_commas, points_vary, commas_vary) as
    case
        when commas = 1 and points = 0 and lone_points >= 5 then 'unknown'
        when commas > points then case
            when assay_is_stray(points, commas) and (commas_vary or commas >= lone_points + lone_commas) then 'comma'
            else 'comma?'
        end
        when points > commas and assay_is_stray(commas, points) and (points_vary or points >= lone_commas) then 'point'
        when commas = 0 then 'unknown'
        else 'point?'
    end;

-- An aggregate over the tallies of a file's parts.
create macro assay_number_locale(tally) as
    assay_decimal_mark(
        sum(tally.point.cells), sum(tally.comma.cells), sum(tally.lone_points), sum(tally.lone_commas),
        min(tally.point.low) < max(tally.point.high), min(tally.comma.low) < max(tally.comma.high)
    );

create macro assay_without_marks(text, mark, pattern) as
    case
        when regexp_full_match(text, pattern) then
            case when regexp_matches(text, '^[-(\x{2212}]|[-\x{2212}]$') then '-' else '' end
            || replace(regexp_replace(text, '^[-+]|[-+]$|[^-+0-9eE' || mark || ']', '', 'g'), ',', '.')
        else ''
    end;

-- A cell with a point and no other mark; '' if it does not follow the locale, and null if it is ambiguous.
create macro assay_number_in_locale(text, locale) as
    case
        when (locale in ('unknown', 'point') or not contains(text, '.')) and try_cast(text as double) is not null
            then text
        when locale not in ('point', 'comma') and (locale <> 'unknown' or contains(text, ','))
            and assay_has_two_readings(text) then null
        when locale in ('comma', 'comma?') then assay_without_marks(text, ',', assay_comma_pattern())
        else assay_without_marks(text, '.', assay_point_pattern())
    end;

create macro assay_standard_number(text, kind, locale) as
    case
        when kind <> 'cell' or text is null then text
        else assay_number_in_locale(text, coalesce(locale, 'unknown'))
    end;

-- The same, where the contract states the decimal mark.
create macro assay_stated_number(text, kind, mark, pattern) as
    case
        when kind <> 'cell' or text is null then text
        when (mark = '.' or not contains(text, '.')) and try_cast(text as double) is not null then text
        else assay_without_marks(text, mark, pattern)
    end;
{% endmacro %}

{% macro number_tally_members() -%}
'point': assay_tally(evidence = 'point', text),
'comma': assay_tally(evidence = 'comma', text),
'lone_points': count(case when evidence = 'lone point' then 1 end),
'lone_commas': count(case when evidence = 'lone comma' then 1 end)
{%- endmacro %}

{# A number with this decimal mark, and with this thousands mark or else any. #}
{% macro number_pattern(decimal, thousands=none) %}
  {% set marks = {',': ',', '.': '[.]', ' ': '[ \\x{a0}\\x{202f}\\x{2009}]', "'": "['\\x{2019}]"} %}
  {% set wholes = ['[0-9]*'] %}
  {% for mark in ([thousands] if thousands else marks) if mark != decimal %}
    {% do wholes.append('[1-9][0-9]{0,2}(?:%s[0-9]{3})+' % marks[mark]) %}
    {% if mark == ',' %}{% do wholes.append('[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}') %}{% endif %}
  {% endfor %}
  {% set digits = '(?:%s)(?:[%s][0-9]*)?' % (wholes | join('|'), decimal) %}
  {% do return(assay.literal(assay.with_sign(digits, '(?:[eE][-+]?[0-9]+)?'))) %}
{% endmacro %}

{% macro with_sign(digits, exponent='') %}
  {% do return('(?:(?:[-+\\x{2212}] ?)?%s%s|[(] ?%s ?[)]|%s ?[-+\\x{2212}])' % (digits, exponent, digits, digits)) %}
{% endmacro %}
