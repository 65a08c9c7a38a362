{#
  Staging for a table that another tool loads. It may change in any way, so it is one delivery, judged
  whole in each build. Every `_raw` is kept here, since there is no bronze to look a record up in.
#}
{% macro table_staging_sql(contract, relation) -%}
{%- set node = assay.source_node(contract) -%}
{%- if not (flags.EMPTY or node.config.meta.external_location or node.source_meta.external_location or node.external or load_relation(relation)) -%}
  {%- do exceptions.raise_compiler_error(
    '%s: there is no table %s. Load it first. For a feed of files, the source needs `schema: bronze` and the project needs `assay.land()` under on-run-start.' % (contract.file, relation)
  ) -%}
{%- endif -%}
{%- set types = adapter.dispatch('column_types', 'assay')(relation) -%}
with ":records" as materialized (
    {{ assay.table_records(contract, relation, types, node) | indent(4) }}
)

select * from (
    {{ assay.staging_sql(contract, '":records"') | indent(4) }}
)
{%- endmacro %}

{#-
  The table as the CTE `fields` of step 1a. Text is read like a cell, and any other value as it is.
  The columns that are JSON, or that a path leads into, are read as one JSON document.
-#}
{% macro table_records(contract, relation, types, node) -%}
{%- set loaded_at = node.loaded_at_field or node.config.loaded_at_field or 'null' -%}
{%- set places = assay.table_places(contract.fields, types) -%}
{%- set layout = assay.document_layout(places.in_document) -%}
{%- set used = places.columns.values() | map('lower') | list + modules.re.findall('[^"\\W]+', loaded_at | lower) + [loaded_at | lower | trim('"')] -%}
with
numbered as (
    select
        ":row", row_number() over () as ":position",
        coalesce(cast({{ loaded_at }} as timestamptz), timestamptz '-infinity') as _ingested_at,
        cast(json_object(
            {%- for key, column in places.members.items() %}
            {{ assay.literal(key) }}, {{ assay.column_as_json('":row".' ~ assay.identifier(column), types[column]) }}{{ ',' if not loop.last }}
            {%- endfor %}
        ) as varchar) as ":json"
    from {{ adapter.dispatch('as_rows', 'assay')(relation) }}
),

documents as (
    select *, {{ assay.protect_numbers('":json"') | indent(4) }} as _document from numbered
),

members as (
    select *, {{ layout.members }} as ":members"
    from documents
)

select
    {%- for slot in contract.fields %}
    {%- set column = places.columns.get(slot) %}
    {%- if slot in places.nested %}
    {%- set text, kind = assay.unless_null_value(assay.json_text(layout['values'][slot]), contract.format), assay.json_kind(layout['values'][slot]) %}
    {%- elif column %}
    {%- set text, kind = assay.column_as_text('":row".' ~ assay.identifier(column), types[column], contract.format), "'cell'" if types[column] == 'VARCHAR' else "'native'" %}
    {%- else %}
    {%- set text, kind = 'cast(null as varchar)', "'cell'" %}
    {%- endif %}
    {{ text | indent(4) }} as {{ assay.identifier(slot ~ ':field') }},
    {{ kind | indent(4) }} as {{ assay.identifier(slot ~ ':source') }},
    {%- endfor %}
    [{% for slot in contract.fields %}case when {{ assay.identifier(slot ~ ':field') }} is not null then {{ assay.literal(slot) }} end{{ ', ' if not loop.last }}{% endfor %}] as _fields,
    list_concat(list_filter(cast([
        {%- for name in types if name | lower not in used and not name.startswith('_') %}
        {'field': {{ assay.literal(name) }}, 'value': cast(":row".{{ assay.identifier(name) }} as varchar)}{{ ',' if not loop.last }}
        {%- endfor %}
    ] as struct("field" varchar, "value" varchar)[]), lambda _member: trim(_member.value) <> ''), {{ assay.undeclared_members(layout) | indent(4) }}) as _undeclared,
    {{ assay.misshapen_parents(layout) | indent(4) }} as ":misshapen",
    cast(to_json(":row") as varchar) as ":raw", null as ":header", null as ":cells",
    {{ assay.literal(node.identifier) }} as _delivery, 1 as _sequence,
    row_number() over (order by _ingested_at, ":position") as _line,
    _ingested_at, true as ":is_row", cast(null as varchar) as _fault
from members
{%- endmacro %}
