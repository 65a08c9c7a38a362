{#
  Dates and times as people write them, with a year of four digits. A column's locale in a delivery
  is `day first`, `month first` or `unknown`, which leaves 03/01/2025 ambiguous.
#}
{% macro date_locale_functions() %}
create macro assay_date_parts(text) as
    regexp_extract(
        text,
        '^([0-9]{1,2}[-./] ?[0-9]{1,2}[-./] ?[1-9][0-9]{3}'
        || '|[1-9][0-9]{3}[-./][0-9]{1,2}[-./][0-9]{1,2}'
        || '|(?:19|20)[0-9]{6}'
        || '|[0-9]{1,2}[-./ ]*[A-Za-z]{3,9}[-./, ]*[1-9][0-9]{3}'
        || '|[A-Za-z]{3,9}[. ]+[0-9]{1,2},? [1-9][0-9]{3}'
        || ')(?:(?:T|,? +)(.+))?$',
        ['day', 'clock']
    );

create macro assay_read_day(text, patterns) as
    cast(try_strptime(regexp_replace(replace(lower(text), 'sept ', 'sep '), '[-./, ]+', ' ', 'g'), patterns) as date);

create macro assay_needs_order(text) as
    regexp_matches(text, '^[0-9]{1,2}[-./] ?[0-9]');

create macro assay_day_in_either_order(text) as
    assay_read_day((assay_date_parts(text)).day, ['%d %m %Y', '%m %d %Y']);

-- What one cell shows of its column's order. Only a real date with a day above 12 shows anything.
create macro assay_date_evidence(text, kind) as
    case when kind = 'cell' then case
        when text like '____-__-__%' or not assay_needs_order(text) then null
        when day(assay_day_in_either_order(text)) > 12
            then case when regexp_matches(text, '^(?:1[3-9]|[23][0-9])') then 'day first' else 'month first' end
    end end;

create macro assay_date_tally(evidence, text) as
    {
        {{ assay.date_tally_members() | indent(8) }}
    };

-- An order prevails if two different dates show it, and the other order is a stray.
create macro assay_prevails(own, rival) as
    min(own.low) < max(own.high) and assay_is_stray(sum(rival.cells), sum(own.cells));

create macro assay_date_locale(tally) as
    case
        when assay_prevails(tally.day_first, tally.month_first) then 'day first'
        when assay_prevails(tally.month_first, tally.day_first) then 'month first'
        else 'unknown'
    end;

create macro assay_twelve_hour_pattern() as
    '(?i)^(0?[1-9]|1[0-2])(:[0-9:.]+)[ \x{202f}]?([ap])m$';

-- 5:30 PM as 17:30. Any other text is left alone.
create macro assay_24_hour_clock(text) as
    case
        when not regexp_matches(text, assay_twelve_hour_pattern()) then text
        else (cast(split_part(text, ':', 1) as integer) % 12 + case when text ilike '%pm' then 12 else 0 end)
            || regexp_extract(text, assay_twelve_hour_pattern(), 2)
    end;

create macro assay_standard_time(text, kind) as
    case when kind <> 'cell' or text is null then text else assay_24_hour_clock(text) end;

create macro assay_day_in_locale(text, locale) as
    case
        when not assay_needs_order(text) then assay_read_day(
            text, ['%Y %m %d', '%Y%m%d', '%d %b %Y', '%d %B %Y', '%d%b%Y', '%b %d %Y', '%B %d %Y']
        )
        when locale = 'day first' then assay_read_day(text, ['%d %m %Y'])
        when locale = 'month first' then assay_read_day(text, ['%m %d %Y'])
        else coalesce(assay_read_day(text, ['%d %m %Y']), assay_read_day(text, ['%m %d %Y']))
    end;

create macro assay_is_one_day(text, locale) as
    locale <> 'unknown' or not assay_needs_order(text)
    or coalesce(assay_read_day(text, ['%d %m %Y']) = assay_read_day(text, ['%m %d %Y']), true);

-- A cell in ISO 8601; '' if it is no date in the locale, and null if it could be two.
create macro assay_date_in_locale(text, locale) as
    case
        when text like '____-__-__%' and text not like '%M' and text not like '%m' then text
        else list_transform([assay_date_parts(text)], lambda _date: case
            when assay_is_one_day(_date.day, locale) then coalesce(
                cast(assay_day_in_locale(_date.day, locale) as varchar)
                    || case when _date.clock = '' then '' else ' ' || assay_24_hour_clock(_date.clock) end,
                ''
            )
        end)[1]
    end;

-- A JSON string is respelled if its month is a name, since that needs no evidence.
create macro assay_standard_date(text, kind, locale) as
    case
        when text is null or kind not in ('cell', 'string') then text
        when kind = 'string'
            and (text like '____-__-__%' or not regexp_matches(text, '^[0-9]{0,2}[-./ ]*[A-Za-z]{3}')) then text
        else assay_date_in_locale(text, coalesce(locale, 'unknown'))
    end;

-- The strftime pattern that would read a cell with its day first.
create macro assay_day_first_pattern(text) as
    regexp_extract(
        regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
            text,
            '^[0-9]+(\D+)[0-9]+(\D+)[0-9]{4}', '%d\1%m\2%Y'),
            '[0-9]+(:[0-9:.]+\s?)[AaPp][Mm]$', '%I\1%p'),
            '([ T])[0-9]+:', '\1%H:'),
            '(%[HI]):[0-9]+', '\1:%M'),
            '%M:[0-9]+', '%M:%S'),
            '%S[.][0-9]+', '%S.%f'),
            '(?:[-+][0-9:]+|Z)$', '%z'),
        '^[-./ ,:T%dmYHIMSfpz]*'
    );
{% endmacro %}

{% macro date_tally_members() -%}
'day_first': assay_tally(evidence = 'day first', assay_day_in_either_order(text)),
'month_first': assay_tally(evidence = 'month first', assay_day_in_either_order(text))
{%- endmacro %}
