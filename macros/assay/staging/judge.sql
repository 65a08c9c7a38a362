{# Step 1: the rules over one record. One row for each record in bronze, typed, with its violations and, if it has any, its text. #}
{% macro staging_sql(contract, bronze) -%}
with
{{ assay.versioned_fields(contract, bronze) }},
{% for version in contract.versions %}
{{ assay.judge_version(version, contract) }}{{ ',' if not loop.last }}
{% endfor %}
select
    * exclude (":raw", ":header", ":cells"),
    {{ '":raw"' if contract.is_table else 'case when _violations is not null then %s end' % assay.raw_record('":raw"', '":header"', '":cells"') }} as _raw
from ({% for version in contract.versions %}{{ ' union all ' if not loop.first }}select * from judged_v{{ version.major }}{% endfor %})
{%- endmacro %}

{# The names of a column's value as it was given, decoded as `text`, respelled as `plain`, and of that text's kind. #}
{% macro value_names(column, contract) %}
  {% set given = assay.identifier(column.slot ~ ':field' if column.slot else column.name ~ ':text') %}
  {% set source = assay.identifier(column.slot ~ ':source' if column.slot else column.name ~ ':kind') %}
  {% set decoded = (contract.delivery == 'cdc' or 'encoding' in column.rules) and assay.identifier(column.name ~ ':decoded') %}
  {% set text = decoded ~ '.text' if decoded else given %}
  {% do return({
    'given': given,
    'source': source,
    'decoded': decoded,
    'text': text,
    'plain': assay.identifier(column.name ~ ':plain') if assay.speller(column, contract) else text,
    'kind': decoded ~ '.kind' if decoded else source,
  }) %}
{% endmacro %}

{% macro judge_version(version, contract) -%}
{%- set v = 'v' ~ version.major -%}
{%- set is_cdc = contract.delivery == 'cdc' -%}
{%- set findings = assay.record_findings(version, contract) -%}
{%- set own = version.columns | map(attribute='name') | list -%}
{{ assay.prepare_values(version, contract) }},

{{ assay.respell_values(version, contract) }},

typed_{{ v }} as (
    select
        {%- for column in version.columns %}
        {%- set value = assay.value_names(column, contract) %}
        {{ assay.convert_value(value.plain, value.kind, column.type, contract.format, column.rules.get('enum')) | indent(8) }} as {{ assay.identifier(column.name) }},
        {%- endfor %}
        {%- for column in contract.columns if column.name not in own %}
        cast(null as {{ column.type.sql }}) as {{ assay.identifier(column.name) }},
        {%- endfor %}
        *
    from plain_{{ v }}
),

flagged_{{ v }} as (
    select
        {%- for finding in findings %}
        {{ finding.bad | indent(8) }} as {{ finding.when }},
        {%- endfor %}
        *
    from typed_{{ v }}
),

judged_{{ v }} as (
    select
        {%- for column in contract.columns %}
        {%- set name = assay.identifier(column.name) %}
        cast({{ 'case when not _is_deleted then %s end' % name if is_cdc and column.name not in contract.key else name }} as {{ column.type.sql }}) as {{ name }},
        {%- endfor %}
        _delivery, _line, _sequence, _ingested_at,{{ ' _order, _is_deleted, _valid_from,' if is_cdc }}
        {{ assay.literal(version.version) }} as _version,
        _fault is null{{ ' and not ":tombstone"' if is_cdc }}
        {%- for column in version.columns if column.name in contract.key %}
            and ({{ assay.identifier(column.name) }} is not null{{ ' or %s is null' % assay.value_names(column, contract).given if not column.required or 'required' in column.warn }})
        {%- endfor %} as _has_key,
        case
            when _fault is not null then [{{ assay.violation("'malformed'", 'null', 'null', '_fault') }}]
            {{ 'when not ":tombstone" then' if is_cdc else 'else' }} {{ assay.violation_list(findings | rejectattr('is_warning') | list) | indent(12) }}
        end as _violations,
        case
            when _fault is null{{ ' and not ":tombstone"' if is_cdc }} then {{ assay.violation_list(findings | selectattr('is_warning') | list) | indent(12) }}
        end as _warnings,
        ":raw", ":header", ":cells"
    from flagged_{{ v }}
)
{%- endmacro %}
