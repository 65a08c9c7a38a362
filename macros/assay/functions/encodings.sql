{# An `encoding` is {name, meaning, scale}. Each assay_decode function gives {text, kind}. #}
{% macro encoding_functions() %}
create macro assay_encoding(encoding_name, meaning, scale) as
    {'name': cast(encoding_name as varchar), 'meaning': meaning, 'scale': scale};

-- The encoding that a change event's schema gives a field. In a number's column, a string is one too.
create macro assay_schema_encoding(fields, field_name, is_number) as
    case when fields is not null then list_transform(
        [list_filter(fields, lambda _field: _field.field = field_name)[1]],
        lambda _field: case
            {%- for logical_type, name, meaning in [
              ['Date', 'days', 'date'],
              ['Timestamp', 'milliseconds', 'timestamp'],
              ['MicroTimestamp', 'microseconds', 'timestamp'],
              ['NanoTimestamp', 'nanoseconds', 'timestamp'],
              ['Time', 'milliseconds', 'time'],
              ['MicroTime', 'microseconds', 'time'],
              ['NanoTime', 'nanoseconds', 'time'],
              ['Decimal', 'base64', 'numeric'],
              ['IsoTimestamp', 'iso', 'timestamp'],
              ['Json', 'json', 'json'],
            ] %}
            when regexp_full_match(
                _field.name, '(io.debezium.(time|data)|org.apache.kafka.connect.data).{{ logical_type }}'
            ) then assay_encoding('{{ name }}', '{{ meaning }}', _field.scale)
            {%- endfor %}
            when is_number and _field.type = 'string' then assay_encoding('string', 'numeric', 0)
        end
    )[1] end;

-- A count since 1970, or since midnight, in ISO 8601. Null if it is finer than a microsecond.
create macro assay_epoch_text(text, unit, meaning) as
    list_transform(
        [try(cast(text as hugeint) * case unit
            when 'days' then 86400000000000
            when 'seconds' then 1000000000
            when 'milliseconds' then 1000000
            when 'microseconds' then 1000
            else 1
        end)],
        lambda _nanos: case
            when _nanos % 1000 <> 0 then null
            when meaning <> 'time' then cast(try(make_timestamp(cast(_nanos // 1000 as bigint))) as varchar)
                || case when meaning = 'timestamptz' then 'Z' else '' end
            when _nanos >= 0 and _nanos < 86400000000000
                then substr(cast(try(make_timestamp(cast(_nanos // 1000 as bigint))) as varchar), 12)
        end
    )[1];

-- Kafka Connect's decimal, a big-endian two's complement integer in base64, as <integer>e<-scale>.
create macro assay_base64_decimal(text, scale) as
    list_transform([nullif(try(hex(from_base64(text))), '')], lambda _hex: try(list_reduce(
        list_transform(
            regexp_extract_all(_hex, '.'), lambda _digit: cast(strpos('123456789ABCDEF', _digit) as hugeint)
        ),
        lambda _total, _next: _total * 16 + _next,
        cast(case when _hex >= '8' then -1 else 0 end as hugeint)
    )))[1] || 'e' || (0 - try_cast(scale as integer));

-- The same as it is written for people, with all the places of its scale.
create macro assay_plain_decimal(scientific) as
    list_transform(
        [regexp_extract(scientific, '^(-?)([0-9]+)e-([0-9]{1,3})$', ['sign', 'digits', 'places'])],
        lambda _number: case when _number.digits = '' then regexp_replace(scientific, 'e0$', '') else list_transform(
            [repeat('0', greatest(cast(_number.places as integer) + 1 - length(_number.digits), 0)) || _number.digits],
            lambda _digits: _number.sign || left(_digits, 0 - cast(_number.places as integer))
                || '.' || right(_digits, cast(_number.places as integer))
        )[1] end
    )[1];

-- The same of a text in its stated scale, or of Debezium's decimal with no fixed scale: {"scale": 2, "value": "BOI="}.
create macro assay_unscaled(text, kind, stated) as
    list_transform(
        [case when kind = 'object' then json_extract(text, ['/value', '/scale']) end],
        lambda _parts: list_transform(
            [case when _parts is null then text else assay_json_text(_parts[1]) end],
            lambda _digits: assay_base64_decimal(
                _digits, case when _parts is null then cast(stated.scale as varchar) else assay_json_text(_parts[2]) end
            )
        )[1]
    )[1];

create macro assay_is_scaled(text, kind) as
    kind = 'object' and regexp_full_match(text, '[{](?:\s*"(?:scale|value)"\s*:[^,]+,?){2}[}]');

create macro assay_is_count(text, kind, stated) as
    stated.name in ('days', 'seconds', 'milliseconds', 'microseconds', 'nanoseconds')
        and kind in ('number', 'cell', 'native') and regexp_full_match(text, '-?[0-9]+');

create macro assay_as_sent(text, kind) as
    case when text is not null then {'text': text, 'kind': kind} end;

-- Below, the kind is 'encoded' where a change event's value needs an encoding and none is stated.
-- Debezium's ISO mode puts a Z on values that have no zone. `is_local` says that the column can take them.
create macro assay_decode_time(text, kind, stated, is_event, family, is_local) as
    case
        when text is null then null
        when assay_is_count(text, kind, stated)
            then {'text': assay_epoch_text(text, stated.name, stated.meaning), 'kind': 'native'}
        when is_local and (stated.name = 'iso' or (is_event and family in ('date', 'time')))
            and regexp_full_match(text, '[-0-9T:.]+Z') then {'text': left(text, -1), 'kind': kind}
        when is_event and stated.name is null
            and (kind = 'number' or (family = 'timestamp' and regexp_full_match(text, '[-0-9]+T[0-9:.]+Z')))
            then {'text': text, 'kind': 'encoded'}
        else {'text': text, 'kind': kind}
    end;

create macro assay_decode_json(text, kind, stated, is_event) as
    case
        when text is null then null
        when stated.name = 'json' and kind = 'string' then {'text': text, 'kind': 'native'}
        when is_event and kind = 'string' and regexp_matches(text, '^[{\[]') and assay_is_strict_json(text)
            then {'text': text, 'kind': 'encoded'}
        else {'text': text, 'kind': kind}
    end;

create macro assay_decode_number(text, kind, stated, is_event) as
    case
        when text is null then null
        when stated.name = 'string' and kind = 'string' then {'text': text, 'kind': 'number'}
        when (stated.name = 'base64' and kind in ('string', 'cell')) or (is_event and assay_is_scaled(text, kind))
            then {'text': assay_unscaled(text, kind, stated), 'kind': 'number'}
        when is_event and kind = 'string' and stated.name is null
            and regexp_full_match(text, '-?[0-9]+(?:[.][0-9]+)?|(?:[A-Za-z0-9+/=]{4})+')
            then {'text': text, 'kind': 'encoded'}
        else {'text': text, 'kind': kind}
    end;

-- A varchar column of a change event gets a decimal or a time as it is written for people.
create macro assay_decode_text(text, kind, stated) as
    case
        when text is null then null
        when (stated.name = 'base64' and kind = 'string') or assay_is_scaled(text, kind) then {
            'text': list_transform([assay_unscaled(text, kind, stated)], lambda _e: assay_plain_decimal(_e))[1],
            'kind': 'string'
        }
        when assay_is_count(text, kind, stated) then {
            'text': left(assay_epoch_text(text, stated.name, stated.meaning), if(stated.name = 'days', 10, 99)),
            'kind': 'string'
        }
        else {'text': text, 'kind': kind}
    end;
{% endmacro %}
