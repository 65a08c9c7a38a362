{#-
  Ends in the CTE `tested`. A record ":is_clean" if the newest version accepts it with no warning, and
  nothing in it needs trimming or a change of spelling.
-#}
{% macro find_clean_records(contract, bronze, keeps_records=true) -%}
{%- set version = contract.versions[0] -%}
{%- set columns = assay.staged_columns(version, contract) -%}
{{ assay.read_fields(contract, bronze, is_fast_path=true) }},
{{- assay.versioned_fields(contract) }}
guessed as (
    select
        {%- for column in columns if 'scale' in column.type %}
        try_cast({{ column.text }} as {{ column.type.sql }}) as {{ assay.identifier(column.name ~ ':guess') }},
        {%- endfor %}
        *
    from {{ 'versioned' if contract.versions | length > 1 else 'fields' }}
),
typed as (
    select
        {%- for column in columns %}
        {{ assay.clean_value(column, contract.format) | indent(8) }} as {{ assay.identifier(column.name) }},
        {%- endfor %}
        *
    from guessed
),
tested as materialized (
    select
        {%- for column in contract.columns %}
        cast({{ assay.identifier(column.name) }} as {{ column.type.sql }}) as {{ assay.identifier(column.name) }},
        {%- endfor %}
        _delivery, _line, _sequence, _ingested_at,{{ ' ":record",' if keeps_records }}
        coalesce(
            _fault is null
            {%- for column in columns %}
            and ({{ assay.identifier(column.name) }} is not null
            {{- ' or %s is null' % column.text if not column.required }})
            {%- for rule in assay.column_rules(column) %}
            and ({{ rule.is_broken }}) is not true
            {%- endfor %}
            {%- endfor %}
            {%- for test in assay.tests_across_columns(version, contract, []) %}
            and ({{ test.condition }}) is not true
            {%- endfor %},
            false
        ) as ":is_clean"
    from typed
)
{%- endmacro %}

{#- A column's value where its text is clean, and otherwise null. -#}
{% macro clean_value(column, format) -%}
{%- set text, kind, type, guess = column.text, column.kind, column.type, assay.identifier(column.name ~ ':guess') -%}
{%- set has_comma = assay.stated_decimal(format) == ',' -%}
case
    {%- if 'scale' in type %}
    {#- If it starts as its value is printed, the cast had nothing to round or to overlook. #}
    when {{ kind }} in ('cell', 'number', 'native') and starts_with(cast({{ guess }} as varchar), {{ text }})
        {{- " and not contains(%s, '.')" % text if has_comma }} then {{ guess }}
    {%- elif type.family == 'timestamptz' and 'timestamp' not in format %}
    when strlen({{ text }}) = 20 and {{ text }} >= '1' and {{ text }} < ':' and ends_with({{ text }}, 'Z')
        and {{ kind }} in ('cell', 'string', 'native')
        then {{ adapter.dispatch('instant_in_utc', 'assay')(text) }}
    {%- endif %}
    when {{ text }} is null then null
    {%- if type.family in ['integer', 'numeric', 'double'] and has_comma %}
    {%- set with_point = "case when not contains(%s, '.') then replace(%s, ',', '.') end" % (text, text) %}
    when {{ kind }} = 'cell' then {{ assay.convert_value(with_point, kind, type, format) }}
    {%- elif type.family == 'integer' or type.scale == 0 %}
    when {{ kind }} = 'cell' and contains({{ text }}, '.') then null
    {%- endif %}
    when case when not ":is_row" or assay_is_trimmed({{ text }}) then true else {{ text }} = trim({{ text }}) end
        then {{ assay.convert_value(text, kind, type, format, column.rules.get('enum')) | indent(8) }}
end
{%- endmacro %}

{#- strptime allows short fields and spaces around them, but 20 characters leave no room for either. -#}
{% macro default__instant_in_utc(text) -%}
  make_timestamptz(epoch_us(try_strptime({{ text }}, '%Y-%m-%dT%H:%M:%SZ')))
{%- endmacro %}

{#- What staging reads of a row of bronze. It leaves out the cells of a document, which are slow to get. -#}
{% macro whole_record(contract, has_cells=true) -%}
  {%- set names = [
    '_sequence', '_line', '_delivery', '_ingested_at', '_raw', '_fault', '_is_json', '_document', '_header', '_cells',
    '_fields', '_undeclared', ':typed', ':is_exact', ':is_declared',
  ] -%}
  struct_pack({{ assay.identifiers(names) }}
  {%- for slot in contract.fields -%}
    , {{ assay.identifier(slot) }}{{ ' := cast(null as varchar)' if not has_cells }}
  {%- endfor %})
{%- endmacro %}

{#
  The kind of JSON value that the fast path takes a field to have, without looking, by slot. That is safe
  where the text of any other kind would fail to convert, or break a rule.
#}
{% macro assumed_kinds(contract) %}
  {% set found, kinds = {}, {} %}
  {% for column in contract.versions[0].columns %}
    {% set is_string = adapter.dispatch('is_plainly_string', 'assay')(column, contract.format) %}
    {% set is_number = column.type.family in assay.families().numbers and not contract.format.get('null_values') %}
    {% do found.setdefault(column.slot, []).append('string' if is_string else 'number' if is_number else none) %}
  {% endfor %}
  {% for slot, own in found.items() if own[0] and own | unique | list | length == 1 %}
    {% do kinds.update({slot: own[0]}) %}
  {% endfor %}
  {% do return(kinds) %}
{% endmacro %}

{# Whether nothing that the column accepts is spelled like a JSON number, truth value, array or object. #}
{% macro default__is_plainly_string(column, format) %}
  {% set enum, like_json = column.rules.get('enum'), '(?im)^(?:[-0-9[{]|(?:true|false|nan|inf|infinity)$)' %}
  {% if column.type.family == 'varchar' %}
    {% do return(enum and not modules.re.search(like_json, enum | join('\n'))) %}
  {% endif %}
  {% do return(column.type.family in assay.families().times and 'date' not in format and 'timestamp' not in format) %}
{% endmacro %}
