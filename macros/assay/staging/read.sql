{#
  Step 1a. Brings bronze's text rows and JSON documents to one shape, ending in the CTE `fields`:
  "<slot>:field" is a field's text, and "<slot>:source" the kind of value it was.
#}
{% macro read_fields(contract, bronze) -%}
{%- set is_cdc = contract.delivery == 'cdc' -%}
{%- set layout = assay.document_layout(contract.fields) -%}
{%- set passed = '_sequence, _line, _delivery, _ingested_at' ~ (', _order, _is_deleted, _valid_from, ":tombstone", ":schema"' if is_cdc else '') -%}
{% if is_cdc -%}
{{ assay.unwrap_change_events(bronze) }},
{%- else -%}
documents as not materialized (
    select
        _sequence, _line, _delivery, _ingested_at,
        coalesce(_fault, case when not starts_with(_document, '{') then 'the record is not a JSON object' end) as _fault,
        {{ assay.protect_numbers('_document') | indent(8) }} as _document
    from {{ bronze }}
    where _is_json
),
{%- endif %}

members as not materialized (
    select
        {{ passed }}, _fault,
        {{ assay.undeclared_members(layout) | indent(8) }} as _undeclared,
        json_extract(_document, [{% for path in layout.paths %}{{ assay.json_pointer(path) }}{{ ', ' if not loop.last }}{% endfor %}]) as ":members"
    from documents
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
        {{ assay.cell_text(assay.identifier(slot), contract.format) }},
        case when list_contains(":typed", {{ assay.literal(slot) }}) then 'native' else 'cell' end,
        {%- endfor %}
        {{ '_fields' if contract.previous else 'null' }}
    from {{ bronze }}
    where not _is_json
    {%- endif %}
)
{%- endmacro %}

{% macro cell_text(cell, format) -%}
  {{ assay.unless_null_value("nullif(trim(%s), '')" % cell, format) }}
{%- endmacro %}

{% macro unless_null_value(text, format) -%}
  {%- if format.get('null_values') -%}
    case when {{ text }} not in ({{ assay.literals(format.null_values) }}) then {{ text }} end
  {%- else -%}
    {{ text }}
  {%- endif -%}
{%- endmacro %}
