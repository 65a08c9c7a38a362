{#
  Step 1a. Brings bronze's text rows and JSON documents to one shape, ending in the CTE `fields`:
  "<slot>:field" is a field's text, and "<slot>:source" the kind of value it was.
  For the shortcut, cells are not trimmed, and ":record" is the row of bronze.
#}
{% macro read_fields(contract, bronze, is_shortcut) -%}
{%- set is_cdc = contract.delivery == 'cdc' -%}
{%- set layout = assay.document_layout(contract.fields, sees_nulls=contract.previous) -%}
{%- set bare_nulls = contract.format.get('null_values', []) | map('trim', assay.spaces()) | select('in', contract.format.get('null_values', [])) | list -%}
{%- set passed = '_sequence, _line, _delivery, _ingested_at, ":raw", ":header", ":cells"' ~ (', ":record"' if is_shortcut) ~ (', _order, _is_deleted, _valid_from, ":tombstone", ":schema"' if is_cdc else '') -%}
{% for name, filter in [['sent_documents', 'true' if is_cdc else '_is_json'], ['sent_rows', 'not _is_json']][:1 if is_cdc else 2] -%}
{{ name }} as not materialized (
    select
        *, _raw as ":raw", _header as ":header", _cells as ":cells"
        {{- ', %s as ":record"' % assay.whole_record(contract, has_cells=not loop.first) if is_shortcut }}
    from {{ bronze }} where {{ filter }}
),

{% endfor -%}
{% if is_cdc -%}
{{ assay.unwrap_change_events('sent_documents') }},
{%- else -%}
documents as not materialized (
    select
        {{ passed }},
        coalesce(_fault, case when not starts_with(_document, '{') then 'the record is not a JSON object' end) as _fault,
        case when ":is_exact" then _document else {{ assay.protect_numbers('_document') | indent(8) }} end as _document,
        ":is_declared"
    from sent_documents
),
{%- endif %}

members as not materialized (
    select
        {{ passed }}, _fault, ":members",
        {{ assay.undeclared_members(layout, 'false' if is_cdc else '":is_declared"') | indent(8) }} as _undeclared
    from (select *, {{ layout.members }} as ":members" from documents)
),

fields as not materialized (
    select
        {{ passed }}, _fault, _undeclared, false as ":is_row",
        {{ assay.misshapen_parents(layout) | indent(8) }} as ":misshapen",
        {%- for slot, value in layout['values'].items() %}
        {{ assay.unless_null_value(assay.json_text(value), contract.format) | indent(8) }} as {{ assay.identifier(slot ~ ':field') }},
        {{ assay.json_kind(value) | indent(8) }} as {{ assay.identifier(slot ~ ':source') }},
        {%- endfor %}
        {% if contract.previous -%}
        [{% for slot, value in layout['values'].items() %}case when {{ value }} is not null then {{ assay.literal(slot) }} end{{ ', ' if not loop.last }}{% endfor %}]
        {%- else %}null{% endif %} as _fields
    from members
    {%- if not is_cdc %}

    union all

    select
        {{ passed }}, _fault, _undeclared, true,
        null,
        {%- for slot in contract.fields %}
        {{ assay.cell_text(assay.identifier(slot), contract.format) if not is_shortcut else assay.unless_null_value("nullif(%s, '')" % assay.identifier(slot), {'null_values': bare_nulls}) }},
        case when list_contains(":typed", {{ assay.literal(slot) }}) then 'native' else 'cell' end,
        {%- endfor %}
        {{ '_fields' if contract.previous else 'null' }}
    from sent_rows
    {%- endif %}
)
{%- endmacro %}

{% macro cell_text(cell, format) -%}
  {{ assay.unless_null_value("case when %s then %s else nullif(trim(%s), '') end" % (assay.is_bare(cell), cell, cell), format) }}
{%- endmacro %}

{# What SQL's trim removes. #}
{% macro spaces() %}{% do return(' \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000') %}{% endmacro %}

{#- True for most text that has nothing to trim, at a fifth of the cost of trimming it. -#}
{% macro is_bare(text) -%}
  {{ text }} >= '!' and strlen({{ text }}) = length({{ text }}) and not ends_with({{ text }}, ' ')
{%- endmacro %}

{#- A record as it came. A row of a text file is shown as a JSON object. -#}
{% macro raw_record(raw='_raw', header='_header', cells='_cells') -%}
  coalesce({{ raw }}, cast(to_json(map({{ header }}, {{ cells }})) as varchar))
{%- endmacro %}

{% macro unless_null_value(text, format) -%}
  {%- if format.get('null_values') -%}
    case when {{ text }} not in ({{ assay.literals(format.null_values) }}) then {{ text }} end
  {%- else -%}
    {{ text }}
  {%- endif -%}
{%- endmacro %}
