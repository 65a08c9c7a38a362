{#
  Step 1a. Brings bronze's text rows and JSON documents to one shape, ending in the CTE `fields`:
  "<slot>:field" is a field's text, and "<slot>:source" the kind of value it was.
  For the fast path, cells are not trimmed, some fields' kinds are assumed, and ":record" is the row of bronze.
#}
{% macro read_fields(contract, bronze, is_fast_path=false) -%}
{%- set is_cdc, has_versions = contract.delivery == 'cdc', contract.versions | length > 1 -%}
{%- set assumed = assay.assumed_kinds(contract) if is_fast_path else {} -%}
{%- set layout = assay.document_layout(contract.fields, has_versions, assumed) -%}
{#- Planning copies the type of a struct wherever that is read, and each read of a list costs every row. -#}
{%- set reads_once = contract.fields | length > 12 or not layout.is_struct -%}
{%- set passed = '_sequence, _line, _delivery, _ingested_at, ":raw", ":header", ":cells"'
  ~ (', ":record"' if is_fast_path)
  ~ (',\n        _order, _is_deleted, _valid_from, ":event", ":is_empty", ":schema", ":placeholders"' if is_cdc) -%}
{%- set parts = {'documents': 'true'} if is_cdc else {'documents': '_is_json', 'rows': 'not _is_json'} -%}
{% for name, filter in parts.items() -%}
sent_{{ name }} as not materialized (
    select *, _raw as ":raw", _header as ":header", _cells as ":cells"
        {{- ', %s as ":record"' % assay.whole_record(contract, has_cells=name == 'rows') if is_fast_path }}
    from {{ bronze }} where {{ filter }}
),
{% endfor -%}
{% if is_cdc -%}
{{ assay.unwrap_change_events(contract, 'sent_documents') }},
{%- else -%}
documents as not materialized (
    select
        {{ passed }}, ":is_declared",{{ ' ":is_exact",' if is_fast_path }}
        coalesce(_fault, case
            when not starts_with(_document, '{') then 'the record is not a JSON object'
        end) as _fault,
        case when ":is_exact" then _document else assay_protect_numbers(_document) end as _document
    from sent_documents
),
{%- endif %}
members as not materialized (
    select
        {{ passed }}, _fault, ":members",{{ ' ":is_exact",' if is_fast_path }}
        {%- for slot, value in layout['values'].items() if reads_once %}
        {{ value }} as {{ assay.identifier(slot ~ ':member') }},
        {%- endfor %}
        {{ (assay.undeclared_in_event(layout) if is_cdc else assay.undeclared_members(layout, '":is_declared"'))
            | indent(8) }} as _undeclared
    from (
        select *, {{ layout.members | indent(8) }} as ":members"
        from documents
    )
),
fields as not materialized (
    select
        {{ passed }},
        _fault, _undeclared, false as ":is_row",
        {{ assay.misshapen_parents(layout) | indent(8) }} as ":misshapen",
        {%- set present = [] %}
        {%- for slot, member in layout['values'].items() %}
        {%- set value = assay.identifier(slot ~ ':member') if reads_once else member %}
        {%- do present.append('case when %s is not null then %s end' % (value, assay.literal(slot))) %}
        {%- set text, kind = 'assay_json_text(%s)' % value, 'assay_json_kind(%s)' % value %}
        {%- if assumed.get(slot) == 'string' %}
          {%- set text, kind = value if layout.is_struct else text, "'string'" %}
        {%- elif slot in assumed %}
          {%- set text = "if(\":is_exact\", nullif(cast(%s as varchar), 'null'), %s)" % (value, text) %}
          {%- set kind = "if(\":is_exact\", 'number', %s)" % kind %}
        {%- endif %}
        {{ assay.unless_null_value(text, contract.format) }} as {{ assay.identifier(slot ~ ':field') }},
        {{ kind }} as {{ assay.identifier(slot ~ ':source') }},
        {%- endfor %}
        {{ '[%s]' % present | join(',\n        ') if has_versions else 'null' }} as _fields
    from members
    {%- if not is_cdc %}
    union all
    select
        {{ passed }}, _fault, _undeclared, true, null,
        {%- for slot in contract.fields %}
        {{ (assay.untrimmed_text if is_fast_path else assay.cell_text)(assay.identifier(slot), contract.format) }},
        {{- ' assay_cell_kind(":typed", %s)' % assay.literal(slot) }},
        {%- endfor %}
        {{ '_fields' if has_versions else 'null' }}
    from sent_rows
    {%- endif %}
)
{%- endmacro %}

{% macro cell_text(cell, format) -%}
  {{ assay.unless_null_value('assay_cell_text(%s)' % cell, format) }}
{%- endmacro %}

{#- A null value with spaces around it never equals a trimmed cell, so it must not match here either. -#}
{% macro untrimmed_text(cell, format) -%}
  {%- set spaces = ' \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000' -%}
  {%- set stated = format.get('null_values', []) -%}
  {%- set trimmed = stated | map('trim', spaces) | select('in', stated) | list -%}
  {{ assay.unless_null_value("nullif(%s, '')" % cell, {'null_values': trimmed}) }}
{%- endmacro %}

{% macro unless_null_value(text, format) -%}
  {%- if format.get('null_values') -%}
    case when {{ text }} not in ({{ assay.literals(format.null_values) }}) then {{ text }} end
  {%- else -%}
    {{ text }}
  {%- endif -%}
{%- endmacro %}

{#- A record as it came. A row of a text file is shown as a JSON object. -#}
{% macro raw_record(raw='_raw', header='_header', cells='_cells') -%}
  coalesce({{ raw }}, cast(to_json(map({{ header }}, {{ cells }})) as varchar))
{%- endmacro %}
