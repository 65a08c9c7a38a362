{#
  Step 1: the rules over one record. One row for each record in bronze, typed, with its violations and,
  if it has any, its text. `with_points` are the current columns that are known to have decimal points.
#}
{% macro staging_sql(contract, bronze, with_points=[]) -%}
{%- set source = assay.source_of(contract) -%}
with
{{ assay.fields_of_source(contract, bronze) }},
{{- assay.versioned_fields(contract) }}
{%- for version in contract.versions %}
{{ assay.judge_version(version, contract, with_points if loop.first else []) }}{{ ',' if not loop.last }}
{%- endfor %}
select
    * exclude (":raw", ":header", ":cells"),
    {{ source.raw_text }} as _raw
from (
    {%- for version in contract.versions %}
    {{ 'union all ' if not loop.first }}select * from judged_v{{ version.major }}
    {%- endfor %}
)
{{- assay.without_bad_old_keys(contract) }}
{%- endmacro %}

{% macro without_bad_old_keys(contract) -%}
  {{ '\nwhere _line > 0 or _violations is null' if contract.delivery == 'cdc' }}
{%- endmacro %}

{% macro judge_version(version, contract, with_points) -%}
{%- set v, is_cdc = 'v' ~ version.major, contract.delivery == 'cdc' -%}
{%- set columns = assay.staged_columns(version, contract) -%}
{%- set tests = assay.record_tests(columns, version, contract) -%}
{%- set is_judged = '_fault is null and not ":is_empty"' if is_cdc else '_fault is null' -%}
{{ assay.prepare_values(columns, version, contract) }},
{{ assay.standardise_values(columns, v, contract, with_points) }},
typed_{{ v }} as (
    select
        {%- for column in columns %}
        {%- set enum, item = column.rules.get('enum'), column.decoded and column.type.get('item') %}
        {%- set item = item and assay.decode('_sent.text', '_sent.kind', column, item.family, contract) %}
        {%- set value = assay.convert_value(column.standard, column.kind, column.type, contract.format, enum, item) %}
        {{ assay.aliased(value, assay.identifier(column.name)) }},
        {%- endfor %}
        {%- for column in contract.columns if column.name not in columns | map(attribute='name') %}
        cast(null as {{ column.type.sql }}) as {{ assay.identifier(column.name) }},
        {%- endfor %}
        {%- if is_cdc %}
        {{ assay.aliased(assay.unchanged_columns(columns, contract), '":unchanged"') }},
        {%- endif %}
        *
    from standard_{{ v }}
),
flagged_{{ v }} as (
    select
        {%- for test in tests %}
        {{ assay.aliased(test.condition, test.is_broken) }},
        {%- endfor %}
        *
    from typed_{{ v }}
),
explained_{{ v }} as (
    select
    {{ assay.explain_failures(tests | selectattr('failure') | list, columns, contract.format) | indent(4) }}
        {{- ' as ":failures"' }},
        *
    from flagged_{{ v }}
),
judged_{{ v }} as (
    select
        {{ assay.silver_values(columns, contract) | indent(8) }},
        _delivery, _line, _sequence, _ingested_at,
        {{- ' _order, _is_deleted, _valid_from, ":event", ":unchanged",' if is_cdc }}
        {{- ' ":mark", ":loaded_at", ":turn",' if assay.source_of(contract).is_table }}
        {{ assay.literal(version.version) }} as _version,
        {{ is_judged }}
        {%- for column in columns if column.name in contract.key %}
            and ({{ assay.identifier(column.name) }} is not null
            {{- ' or %s is null' % column.given if not column.required or 'required' in column.warn }})
        {%- endfor %} as _has_key,
        case when {{ is_judged }} then
    {{ assay.violation_list(tests | rejectattr('is_warning') | list) | indent(4) }}
        else assay_fault(_fault) end as _violations,
        {%- set warnings = tests | selectattr('is_warning') | list %}
        {%- if warnings %}
        case when {{ is_judged }} then
    {{ assay.violation_list(warnings) | indent(4) }}
        end as _warnings,
        {%- else %}
        {{ assay.violation_list([]) }} as _warnings,
        {%- endif %}
        ":raw", ":header", ":cells"
    from explained_{{ v }}
)
{%- endmacro %}
