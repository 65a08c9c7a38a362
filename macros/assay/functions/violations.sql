{# Each function here gives a list of violations, or null. `given` is the value as it was delivered. #}
{% macro violation_functions() %}
create macro assay_violation(is_broken, rule_id, field_name, given, explanation) as
    case when is_broken then [{
        'rule': rule_id, 'field': cast(field_name as varchar), 'value': cast(given as varchar), 'message': explanation
    }] end;

-- What a reader found. It is `malformed`, unless its text starts with another rule.
create macro assay_fault(fault) as
    assay_violation(
        fault is not null,
        coalesce(nullif(regexp_extract(fault, '^(total_row|ambiguous|type): ', 1), ''), 'malformed'),
        null, null, regexp_replace(fault, '^(?:total_row|ambiguous|type): ', '')
    );

create macro assay_unknown_fields(undeclared) as
    case when array_length(undeclared) > 0 then list_transform(undeclared, lambda _member: {
        'rule': 'unknown_field', 'field': _member.field, 'value': _member.value,
        'message': 'is not in the contract' || case
            when regexp_matches(_member.value, '^(?:[{].*)?\[\s*[{]', 's')
                then '. If it holds the records, give their path in `format.records`'
            else ''
        end
    }) end;
{% endmacro %}
