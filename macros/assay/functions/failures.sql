{# Why a value did not convert. `given` is the value as delivered, and `sort` is 'number', 'time' or 'other'. #}
{% macro failure_functions() %}
create macro assay_as_name(field_name) as
    case when regexp_full_match(field_name, '[A-Za-z_][A-Za-z0-9_]*') then field_name else '"' || field_name || '"' end;

create macro assay_sign_in(given) as
    regexp_extract(given, '^[-+( \x{2212}]*([A-Z]{0,2}[$£¥€₹₽₩₺₪₫₴฿%])[-( \x{a0}\x{2212}]*[0-9]', 1)
    || regexp_extract(given, '^[-+(\x{2212}]?[0-9][0-9.,'' \x{a0}\x{202f}]*([$£¥€₹₽₩₺₪₫₴฿%])[-)]?$', 1);

create macro assay_type_hint(field_name, given, kind, sort) as
    case
        when kind = 'error' then '; the cell holds a spreadsheet''s error. To read that as null, '
            || 'list it in `format.null_values`'
        when sort = 'number' and assay_sign_in(given) <> ''
            then '. If that sign is the column''s unit, leave it out with `expression: replace('
                || assay_as_name(field_name) || ', ''' || assay_sign_in(given) || ''', '''')`'
        when sort = 'time' and regexp_matches(given, ':[0-9]{2}[.][0-9]{6}0*[1-9]')
            then '; it has ' || length(regexp_extract(given, ':[0-9]{2}[.]([0-9]*[1-9])', 1))
                || ' digits after the second, and the type holds 6. To cut the extra digits, give the column '
                || '`expression: regexp_replace(' || assay_as_name(field_name) || ', ''([.][0-9]{6})[0-9]+'', ''\1'')`'
                || '; to keep them, make it a varchar'
        when sort = 'time' and starts_with(given, '0000-00-00')
            then '. To read a date of zeros as null, list it in `format.null_values`'
        when kind not in ('cell', 'native') then '; it was sent as type ' || kind
        else ''
    end;

create macro assay_wrong_type(field_name, given, kind, sort, explanation) as
    assay_violation(true, 'type', field_name, given, explanation || assay_type_hint(field_name, given, kind, sort));

create macro assay_out_of_range(field_name, given, kind, standard, type_name) as
    assay_violation(
        assay_integer_digits(standard, kind) is not null, 'type', field_name, given,
        'must be a whole number from ' || case type_name
            {%- for name, limits in assay.integer_ranges().items() %}
            when '{{ name }}' then '{{ limits | join(' to ') }}'
            {%- endfor %}
        end
    );

create macro assay_ambiguous_number(field_name, given, kind, standard) as
    assay_violation(
        kind = 'cell' and standard is null, 'ambiguous', field_name, given,
        'could have a decimal mark or a thousands mark, and its column does not show which. Add '
        || '`format: {decimal: ".", thousands: ","}` or `format: {decimal: ",", thousands: "."}` to the contract'
    );

create macro assay_three_decimals(field_name, given, kind, standard, type_name) as
    assay_violation(
        kind = 'cell' and standard like '%.___' and contains(given, '.') and assay_has_two_readings(given),
        'type', field_name, given,
        'has too many decimals for ' || type_name
        || '. If the dot marks thousands, add `format: {decimal: ","}` to the contract'
    );

create macro assay_ambiguous_date(field_name, given, kind, standard, format_key) as
    assay_violation(
        kind = 'cell' and standard is null, 'ambiguous', field_name, given,
        list_transform([assay_day_first_pattern(given)], lambda _pattern:
            'could have the day or the month first, and its column does not show which. Add `format: {'
            || format_key || ': "' || _pattern || '"}` or `format: {'
            || format_key || ': "%m' || regexp_replace(substr(_pattern, 3), '%m', '%d') || '"}` to the contract'
        )[1]
    );

create macro assay_no_offset(failure, local_time) as
    assay_violation(
        failure.kind <> 'string' and local_time is not null, 'ambiguous', failure.field, failure.given,
        'has no offset. Add the zone it is in to the contract, such as `format: {timezone: UTC}`'
    );

-- `source` is the value's kind as it was delivered, and `decoded` its kind once an encoding is undone.
create macro assay_failure(has_failed, field_name, given, source, decoded, standard, type_name, has_locale, why) as
    case when has_failed then [{
        'field': field_name, 'given': given, 'source': source, 'kind': coalesce(decoded, source), 'standard': standard,
        'type_name': type_name, 'has_locale': has_locale, 'explanation': cast(why as varchar)
    }] end;

create macro assay_failure_of(failures, field_name) as
    list_filter(failures, lambda _found: _found.field = field_name);

create macro assay_sort_of(type_name) as
    case
        when type_name in ({{ assay.literals(assay.integer_ranges()) }}) then 'integer'
        when type_name = 'double' or type_name like 'numeric%)' then 'number'
        when type_name in ({{ assay.literals(assay.families().times) }}) then 'time'
        else 'other'
    end;

create macro assay_cause(f) as
    list_transform([assay_sort_of(f.type_name)], lambda _sort: coalesce(
        case when _sort = 'integer' then assay_out_of_range(f.field, f.given, f.kind, f.standard, f.type_name) end,
        case
            when not f.has_locale then null
            when _sort = 'time'
                then assay_ambiguous_date(f.field, f.given, f.kind, f.standard, replace(f.type_name, 'tz', ''))
            else coalesce(
                assay_ambiguous_number(f.field, f.given, f.kind, f.standard),
                case when _sort = 'integer' or regexp_matches(f.type_name, ', [0-2][)]')
                    then assay_three_decimals(f.field, f.given, f.kind, f.standard, f.type_name) end
            )
        end,
        assay_wrong_type(f.field, f.given, f.source, replace(_sort, 'integer', 'number'), coalesce(
            f.explanation,
            case when _sort = 'integer' then '{{ assay.usual_type_message('integer') }}' end,
            '{{ assay.usual_type_message('timestamptz') }}'
        ))
    ))[1];
{% endmacro %}
