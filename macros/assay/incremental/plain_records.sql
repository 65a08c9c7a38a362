{#-
  Ends in the CTE `tested`. A record ":is_plain" if the newest version accepts it with no warning, and
  nothing in it needs trimming or respelling.
-#}
{% macro test_for_plain(contract, bronze) -%}
{%- set version = contract.versions[0] -%}
{{ assay.versioned_fields(contract, bronze, is_shortcut=true) }},

guessed as (
    select
        {%- for column in version.columns if 'scale' in column.type %}
        try_cast({{ assay.value_names(column, contract).text }} as {{ column.type.sql }}) as {{ assay.identifier(column.name ~ ':guess') }},
        {%- endfor %}
        *
    from {{ 'versioned' if contract.previous else 'fields' }}
),

typed as (
    select
        {%- for column in version.columns %}
        {{ assay.plain_value(column, contract) | indent(8) }} as {{ assay.identifier(column.name) }},
        {%- endfor %}
        *
    from guessed
),

tested as materialized (
    select
        {%- for column in contract.columns %}
        cast({{ assay.identifier(column.name) }} as {{ column.type.sql }}) as {{ assay.identifier(column.name) }},
        {%- endfor %}
        _delivery, _line, _sequence, _ingested_at, ":record",
        coalesce(
            _fault is null
            {%- for column in version.columns %}
            and ({{ assay.identifier(column.name) }} is not null{{ ' or %s is null' % assay.value_names(column, contract).text if not column.required }})
            {%- for rule in assay.column_rules(column) %}
            and ({{ assay.breaks_rule(column, rule.rule, rule.limit) | indent(12) }}) is not true
            {%- endfor %}
            {%- endfor %}
            {%- for finding in assay.findings_across_columns(version, contract) %}
            and ({{ finding.bad | indent(12) }}) is not true
            {%- endfor %},
            false
        ) as ":is_plain"
    from typed
)
{%- endmacro %}

{#- A column's value where its text is plain, and otherwise null. -#}
{% macro plain_value(column, contract) -%}
{%- set value, type, format = assay.value_names(column, contract), column.type, contract.format -%}
{%- set text, kind, guess = value.text, value.kind, assay.identifier(column.name ~ ':guess') -%}
{%- set has_comma = assay.stated_decimal(format) == ',' -%}
case
  {%- if 'scale' in type %}
  {#- If it starts as its value is printed, the cast had nothing to round or to overlook. #}
  when {{ kind }} in ('cell', 'number', 'native') and starts_with(cast({{ guess }} as varchar), {{ text }})
    {{- " and not contains(%s, '.')" % text if has_comma }} then {{ guess }}
  {%- elif type.family == 'timestamptz' and 'timestamp' not in format %}
  {#- strptime allows short fields and spaces around them, but at this length there is no room for either. #}
  when strlen({{ text }}) = 20 and {{ text }} >= '1' and {{ text }} < ':' and ends_with({{ text }}, 'Z') and {{ kind }} in ('cell', 'string', 'native')
    then make_timestamptz(epoch_us(try_strptime({{ text }}, '%Y-%m-%dT%H:%M:%SZ')))
  {%- endif %}
  when {{ text }} is null then null
  {%- if type.family in ['integer', 'numeric', 'double'] and has_comma %}
  when {{ kind }} = 'cell' then {{ assay.convert_value("case when not contains(%s, '.') then replace(%s, ',', '.') end" % (text, text), kind, type, format) | indent(2) }}
  {%- elif type.family == 'integer' or type.scale == 0 %}
  when {{ kind }} = 'cell' and contains({{ text }}, '.') then null
  {%- endif %}
  when case when not ":is_row" or ({{ assay.is_bare(text) }}) then true else {{ text }} = trim({{ text }}) end
    then {{ assay.convert_value(text, kind, type, format, column.rules.get('enum')) | indent(4) }}
end
{%- endmacro %}

{#- What staging reads of a row of bronze. The cells that bronze shows for a document are slow to get, and not among it. -#}
{% macro whole_record(contract, has_cells) -%}
  {%- set names = [
    '_sequence', '_line', '_delivery', '_ingested_at', '_raw', '_fault', '_is_json', '_document', '_header', '_cells',
    '_fields', '_undeclared', ':typed', ':is_exact', ':is_declared',
  ] -%}
  struct_pack({{ assay.identifiers(names) }}
  {%- for slot in contract.fields %}, {{ assay.identifier(slot) }}{{ ' := cast(null as varchar)' if not has_cells }}{% endfor %})
{%- endmacro %}
