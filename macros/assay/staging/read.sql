{#
  Step 1a. Brings bronze's text rows and JSON documents to one shape, ending in the CTE `fields`:
  "<slot>:field" is a field's text, and "<slot>:source" the kind of value it was.
  For the fast path, cells are not trimmed, some fields' kinds are assumed, and ":record" is the row of bronze.
  A caller that knows the records to be all 'rows' or all 'documents' gives the contract that `form`, for shorter SQL.
#}
{% macro read_fields(contract, bronze, is_fast_path=false) -%}
{%- set is_cdc = contract.delivery == 'cdc' -%}
{%- set form = 'documents' if is_cdc else contract.get('form') -%}
{%- set passed = '_sequence, _line, _delivery, _ingested_at, ":raw", ":header", ":cells"'
  ~ (', ":record"' if is_fast_path)
  ~ (',\n        _order, _is_deleted, _valid_from, ":event", ":is_empty", ":schema", ":placeholders"' if is_cdc) -%}
{%- set parts = {'documents': 'true'} if is_cdc else {'documents': '_is_json', 'rows': 'not _is_json'} -%}
{% for name, filter in parts.items() if form in [name, none] -%}
sent_{{ name }} as not materialized (
    select *, _raw as ":raw", _header as ":header", _cells as ":cells"
        {{- ', %s as ":record"' % assay.whole_record(contract, has_cells=name == 'rows') if is_fast_path }}
    from {{ bronze }} where {{ filter }}
),
{% endfor -%}
{% if form == 'rows' -%}
fields as not materialized (
{%- else -%}
{{ assay.fields_of_documents(contract, passed, is_fast_path) }}{{ '\n    union all' if not form }}
{%- endif %}
    {%- if form != 'documents' %}
    {{ assay.fields_of_rows(contract, passed, is_fast_path, is_named=form == 'rows') }}
    {%- endif %}
)
{%- endmacro %}

{% macro fields_of_rows(contract, passed, is_fast_path, is_named) -%}
    select
        {{ passed }}, _fault, _undeclared,
        {{- ' true as ":is_row", %s as ":misshapen",' % assay.violation_list([]) if is_named else ' true, null,' }}
        {%- for slot in contract.fields %}
        {{ (assay.untrimmed_text if is_fast_path else assay.cell_text)(assay.identifier(slot), contract.format) }}
        {{- ' as ' ~ assay.identifier(slot ~ ':field') if is_named }},
        {{- ' assay_cell_kind(":typed", %s)' % assay.literal(slot) }}
        {{- ' as ' ~ assay.identifier(slot ~ ':source') if is_named }},
        {%- endfor %}
        {{ '_fields' if contract.versions | length > 1 else 'null as _fields' }}
    from sent_rows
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
