{#- The CTEs up to `fields`, which is left open for any rows. -#}
{% macro fields_of_documents(contract, passed, is_fast_path) -%}
{%- set is_cdc, has_versions = contract.delivery == 'cdc', contract.versions | length > 1 -%}
{%- set assumed = assay.assumed_kinds(contract) if is_fast_path else {} -%}
{%- set layout = assay.document_layout(contract.fields, has_versions, assumed) -%}
{#- Planning copies the type of a struct wherever that is read, and each read of a list costs every row. -#}
{%- set reads_once = contract.fields | length > 12 or not layout.is_struct -%}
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
{%- endmacro %}
