{#
  Staging for a table that another tool loads. It may change in any way, so it is one delivery, judged
  whole in each build. `_raw` is kept here, since there is no bronze to look a record up in.
#}
{% macro table_staging_sql(contract, relation) -%}
{%- set node = assay.source_node(contract) -%}
{%- if not (flags.EMPTY or node.config.meta.external_location or node.source_meta.external_location or node.external or load_relation(relation)) -%}
  {%- do exceptions.raise_compiler_error(
    '%s: there is no table %s. Load it first. For a feed of files, the source needs `schema: bronze` and the project needs `assay.land()` under on-run-start.' % (contract.file, relation)
  ) -%}
{%- endif -%}
{%- set types = {} -%}
{%- for row in run_query('describe select * from ' ~ relation) %}{% do types.update({row[0]: row[1]}) %}{% endfor -%}
with ":records" as materialized (
    {{ assay.table_records(contract, relation, types, node) | indent(4) }}
)

select judged.*, records._raw
from (
    {{ assay.staging_sql(contract, '":records"') | indent(4) }}
) as judged
inner join ":records" as records using (_line)
{%- endmacro %}

{#- The table in the shape of bronze.<feed>. Text is read like a cell, and any other value as it is. -#}
{% macro table_records(contract, relation, types, node) -%}
{%- set loaded_at = node.loaded_at_field or node.config.loaded_at_field -%}
{%- set fields, used = {}, [(loaded_at or '') | lower] -%}
{%- for slot, field in contract.fields.items() -%}
  {%- do fields.update({slot: assay.table_field(field.name, types)}) -%}
  {%- do used.append(fields[slot].column | lower) -%}
{%- endfor -%}
select
    {%- for slot, field in fields.items() %}
    {{ field.text | indent(4) }} as {{ assay.identifier(slot) }},
    {%- endfor %}
    cast([{% for slot, field in fields.items() %}case when {{ field.is_typed }} then {{ assay.literal(slot) }} end, {% endfor %}null] as varchar[]) as ":typed",
    cast([{% for slot, field in fields.items() %}case when {{ field.text }} is not null then {{ assay.literal(slot) }} end, {% endfor %}null] as varchar[]) as _fields,
    list_filter(cast([
        {%- for name in types if name | lower not in used and not name.startswith('_') %}
        {'field': {{ assay.literal(name) }}, 'value': cast(":row".{{ assay.identifier(name) }} as varchar)}{{ ',' if not loop.last }}
        {%- endfor %}
    ] as struct("field" varchar, "value" varchar)[]), lambda _member: trim(_member.value) <> '') as _undeclared,
    cast(to_json(":row") as varchar) as _raw,
    {{ assay.literal(node.identifier) }} as _delivery, 1 as _sequence,
    row_number() over (order by ":loaded_at", ":position") as _line,
    ":loaded_at" as _ingested_at,
    false as _is_json, cast(null as varchar) as _document, cast(null as varchar) as _fault
from (
    select
        ":row", row_number() over () as ":position",
        coalesce(cast({{ loaded_at or 'null' }} as timestamptz), timestamptz '-infinity') as ":loaded_at"
    from (select * from {{ relation }}) as ":row"
)
{%- endmacro %}

{# Where a field is: in the column with its name, or one that differs only in case and punctuation, or inside one. #}
{% macro table_field(name, types) %}
  {% for wanted, path in [[name, []], [name.split('.')[0], name.split('.')[1:]]] %}
    {% set alike = [] %}
    {% for column in types if assay.folded_name(column) == assay.folded_name(wanted) %}{% do alike.append(column) %}{% endfor %}
    {% if alike | length > 1 and wanted not in alike %}
      {% do exceptions.raise_compiler_error('The columns %s could each be the field "%s". Name one in `from`.' % (alike | join(' and '), wanted)) %}
    {% elif alike %}
      {% set column = wanted if wanted in alike else alike[0] %}
      {% do return(dict(assay.table_value('":row".' ~ assay.identifier(column), types[column], path), column=column)) %}
    {% endif %}
  {% endfor %}
  {% do return({'column': '', 'text': 'cast(null as varchar)', 'is_typed': 'false'}) %}
{% endmacro %}

{% macro folded_name(name) %}
  {% do return(modules.re.sub('[\\W_]', '', name.casefold()) or name) %}
{% endmacro %}

{% macro table_value(value, type, path) %}
  {% set is_nested = type.endswith(']') or type.startswith(('STRUCT', 'MAP', 'UNION', 'VARIANT')) %}
  {% if not path %}
    {% set text = 'cast(%s as varchar)' % ('to_json(%s)' % value if is_nested else value) %}
    {% do return({'text': text, 'is_typed': 'false' if type == 'VARCHAR' else 'true'}) %}
  {% endif %}
  {% set document = 'cast(%s as varchar)' % ('to_json(%s)' % value if is_nested else 'try_cast(%s as json)' % value) %}
  {% set member = 'json_extract(%s, %s)' % (assay.let('_document', document, assay.protect_numbers('_document')), assay.json_pointer(path)) %}
  {% do return({
    'text': assay.let('_json', member, assay.json_text('_json')),
    'is_typed': 'ascii(%s) <> 34' % member,
  }) %}
{% endmacro %}
