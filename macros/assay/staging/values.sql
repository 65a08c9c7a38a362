{#- Step 1b. One version's records with expressions worked out and encodings undone, ending in the CTE values_v<n>. -#}
{% macro prepare_values(version, contract) -%}
{%- set v = 'v' ~ version.major -%}
{%- set records = '(select * from versioned where %s)' % assay.version_filter(version, contract) if contract.previous else 'fields' -%}
{%- set computed = version.columns | rejectattr('slot') | list -%}
{%- if computed -%}
{{ assay.evaluate_expressions(computed, records, v, contract.format) }},

{% endif -%}
values_{{ v }} as not materialized (
    select
        {%- for column in version.columns %}
        {%- set value = assay.value_names(column, contract) %}
        {%- if value.decoded %}
        {{ assay.decode_value(value.given, value.source, assay.identifier(column.name ~ ':encoding'), column, contract) | indent(8) }} as {{ value.decoded }},
        {%- endif %}
        {%- endfor %}
        *
    from (
        select
            {%- for column in version.columns if assay.value_names(column, contract).decoded %}
            {{ assay.encoding_of(column, contract) | indent(12) }} as {{ assay.identifier(column.name ~ ':encoding') }},
            {%- endfor %}
            *
        from {{ 'computed_' ~ v if computed else records }}
    )
)
{%- endmacro %}

{#- An expression sees each field as text under its own name. Its result is then read like a cell. -#}
{% macro evaluate_expressions(columns, records, v, format) -%}
{%- set inputs = {} -%}
{%- for column in columns -%}
  {%- for name, slot in column.inputs.items() -%}
    {%- do inputs.setdefault(name | lower, [name, slot]) -%}
  {%- endfor -%}
{%- endfor -%}
evaluated_{{ v }} as not materialized (
    select
        {%- for column in columns %}
        try({'value': {{ assay.embedded(column.rules.expression) }} }) as {{ assay.identifier(column.name ~ ':result') }},
        {%- endfor %}
        *{{ ' exclude (%s)' % assay.identifiers(inputs.values() | map('first') | list) if inputs }}
    from (
        select
            {%- for name, slot in inputs.values() %}
            {{ assay.identifier(slot ~ ':field') }} as {{ assay.identifier(name) }},
            {%- endfor %}
            *
        from {{ records }}
    )
),

computed_{{ v }} as not materialized (
    select
        {%- for column in columns %}
        {%- set result = assay.identifier(column.name ~ ':result') %}
        {%- set is_text = "typeof(%s.value) = 'VARCHAR'" % result %}
        case
            when {{ result }} is null then ''
            when {{ is_text }} then {{ assay.cell_text('cast(%s.value as varchar)' % result, format) }}
            when {{ result }}.value is not null then cast({{ 'to_json' if column.type.family in ['list', 'json'] }}({{ result }}.value) as varchar)
        end as {{ assay.identifier(column.name ~ ':text') }},
        case when {{ result }} is null then 'failed' when {{ is_text }} then 'cell' else 'native' end as {{ assay.identifier(column.name ~ ':kind') }},
        {%- endfor %}
        *
    from evaluated_{{ v }}
)
{%- endmacro %}
