{#- Adds what depends on other records, holds and references, to each event's violations. Ends in `checked`. -#}
{% macro check_events(contract, staging, parents) -%}
{%- set findings = [{
  'when': "_status = 'held'",
  'violation': assay.violation("'delivery_held'", 'null', 'null', "'the delivery is held: ' || _hold"),
  'is_warning': false,
}] -%}
{%- set references = assay.references_of(contract) -%}
{%- for reference in references -%}
{%- set name = 'events.' ~ assay.identifier(reference.column.name) -%}
{%- do findings.append({
  'when': '(%s is not null and parent_%d.":member" is null and not _is_deleted)' % (name, loop.index),
  'violation': assay.violation("'references'", assay.literal(reference.column.name), name, assay.literal('has no match in ' ~ reference.column.rules.references)),
  'is_warning': 'references' in reference.column.warn,
}) -%}
parent_{{ loop.index }} as (
    {{ assay.parent_members(reference, contract, staging, parents) | indent(4) }}
),

{% endfor -%}
checked as not materialized (
    select
        events.* exclude (_violations, _warnings),
        {{ assay.with_findings('events._violations', findings | rejectattr('is_warning') | list) | indent(8) }} as _violations,
        {{ assay.with_findings('events._warnings', findings | selectattr('is_warning') | list) | indent(8) }} as _warnings,
        {{ findings[1:] | map(attribute='when') | join(' or ') or 'false' }} as ":is_orphan",
        events._violations is not null as ":is_invalid"
    from events
    {%- for reference in references %}
    left join parent_{{ loop.index }} on parent_{{ loop.index }}.":member" = events.{{ assay.identifier(reference.column.name) }}
    {%- endfor %}
)
{%- endmacro %}

{% macro with_findings(violations, findings) -%}
{%- if findings -%}
case
  when {{ findings | map(attribute='when') | join(' or ') }}
    then list_concat({{ violations }}, {{ assay.violation_list(findings) | indent(4) }})
  else {{ violations }}
end
{%- else -%}
{{ violations }}
{%- endif -%}
{%- endmacro %}

{#-
  The values that satisfy a reference: those of any version that was ever valid, so that deleting a
  parent orphans nothing. Within one feed a parent need only pass its own rules. A trial run
  gives those of the feed's own records that it does not have as `parents.stored`.
-#}
{% macro parent_members(reference, contract, staging, parents) -%}
{%- set member = assay.identifier(reference.parent_column) -%}
{%- if reference.parent == contract.feed -%}
select distinct {{ member }} as ":member"
{%- if contract.delivery == 'snapshot' %} from placed where _status = 'accepted'
{%- else %} from {{ staging }} where _sequence in (select sequence from verdicts where status = 'accepted')
{%- endif %} and _violations is null{{ ' and not _is_deleted' if contract.delivery == 'cdc' }}
{%- if reference.column.name in parents.get('stored', {}) %}
union select {{ member }} from {{ parents.stored[reference.column.name] }}
{%- endif %}
{%- elif reference.parent in parents.feeds -%}
select distinct {{ member }} as ":member" from {{ parents.feeds[reference.parent] }}
where _fate not in ('quarantined', 'withdrawn') and not _is_deleted
{%- else -%}
{%- set text = 'cast(%s as varchar)' % member -%}
select distinct {{ assay.convert_value(text, "'native'", reference.column.type, {}) }} as ":member"
from {{ parents.seeds[reference.parent] }}
{%- endif -%}
{%- endmacro %}
