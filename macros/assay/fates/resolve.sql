{#-
  A rejected record is resolved by a later valid version of its key. When its own place in the
  order is missing, or is what is wrong with it, later means by arrival. So only a key's last
  version by each need be compared.
-#}
{% macro resolve_rejected(contract) -%}
{%- set has_order = 'rejected._order is not null' ~ (
  " and array_length(list_filter(rejected._violations,"
  ~ " lambda _violation: _violation.rule <> 'check' and _violation.field = %s)) = 0" % assay.literal(contract.latest_by)
  if contract.latest_by and contract.delivery == 'changes' else ''
) -%}
{%- set key, by_arrival = assay.identifiers(contract.key), '_sequence desc, _line desc nulls last' -%}
last_versions as (
    select * from (
        select
            {{ key }}, _order, _sequence, _line,
            row_number() over (partition by {{ key }} order by _order desc nulls last, {{ by_arrival }}) as ":by_order",
            row_number() over (partition by {{ key }} order by {{ by_arrival }}) as ":by_arrival"
        from valid
        semi join rejected on {{ assay.same_key(contract, 'valid', 'rejected') }}
    )
    where ":by_order" = 1 or ":by_arrival" = 1
),

resolvers as (
    select rejected._sequence, rejected._line, true as ":is_followed"
    from rejected
    semi join last_versions as valid on {{ assay.same_key(contract, 'rejected', 'valid') }} and case
        when {{ has_order }} and valid._order is distinct from rejected._order then valid._order > rejected._order
        else valid._sequence > rejected._sequence
            or (valid._sequence = rejected._sequence and valid._line > rejected._line)
    end
    where rejected._has_key
),

resolved as (
    select rejected.*, _is_replaced or ":is_followed" is not null as _is_resolved
    from rejected
    left join resolvers using (_sequence, _line)
)
{%- endmacro %}
