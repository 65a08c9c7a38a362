{#
  Where a contract's fields are in a JSON document:
    members  SQL that extracts them all from `_document`, in one parse
    values   slot -> its extracted value. A dotted name is a key if there is one, else a path.
    parents  dotted path -> {path, members, value} for the root and for each object on a path,
             except inside a field that is read whole
  Unless it `sees_nulls`, a field that is null may look absent. In a struct, the value of a field that is assumed
  to be a string is its text, and not JSON.
#}
{% macro document_layout(fields, sees_nulls=true, assumed_kinds={}) %}
  {% set paths, values, parents = [], {}, {'': {'path': [], 'members': []}} %}
  {% set names = fields.values() | map(attribute='name') | list %}
  {% for slot, field in fields.items() %}
    {% set segments = field.name.split('.') %}
    {% do paths.append([field.name]) %}
    {% do values.update({slot: '":members"[%d]' % (paths | length)}) %}
    {% do parents[''].members.extend([field.name, segments[0]]) %}
    {% if segments | length > 1 %}
      {% do paths.append(segments) %}
      {% do values.update({slot: 'coalesce(%s, ":members"[%d])' % (values[slot], paths | length)}) %}
    {% endif %}
    {% for depth in range(1, segments | length) %}
      {% set parent = segments[:depth] | join('.') %}
      {% if parent in names or not parent %}{% break %}{% endif %}
      {% if parent not in parents %}
        {% do paths.append(segments[:depth]) %}
        {% set value = '":members"[%d]' % (paths | length) %}
        {% do parents.update({parent: {'path': segments[:depth], 'members': [], 'value': value}}) %}
      {% endif %}
      {% do parents[parent].members.append(segments[depth]) %}
    {% endfor %}
  {% endfor %}
  {% set pointers = [] %}
  {% for path in paths or [[]] %}{% do pointers.append(assay.json_pointer(path)) %}{% endfor %}
  {% set members = assay.sql_call('json_extract', ['_document', '[%s]' % assay.wrap(pointers, width=88)]) %}
  {# A struct is quicker than a list, where the names can be a struct's. #}
  {% set fit_struct = modules.re.fullmatch('[A-Za-z0-9_ ]+', names | join)
    and names | select | unique | list == names %}
  {% set is_struct = fit_struct and not sees_nulls %}
  {% if is_struct %}
    {% set types = [] %}
    {% for slot, field in fields.items() %}
      {% do types.append('"%s": "%s"' % (field.name, 'varchar' if assumed_kinds.get(slot) == 'string' else 'json')) %}
    {% endfor %}
    {% set members = "from_json(_document,\n    '{%s}')" % assay.wrap(types, width=88) | indent(4) %}
    {% for slot, field in fields.items() %}
      {% do values.update({slot: '":members".' ~ assay.identifier(field.name)}) %}
    {% endfor %}
  {% endif %}
  {% do return({'members': members, 'is_struct': is_struct, 'values': values, 'parents': parents}) %}
{% endmacro %}

{#- The members of `_document` that no version of the contract reads, as a list of {field, value}. -#}
{% macro undeclared_members(layout, has_none_at_root='false') -%}
list_concat(
    {%- for name, parent in layout.parents.items() %}
    {%- set pointer, prefix, declared = assay.json_pointer(parent.path), assay.literal(name and name ~ '.'), [] %}
    {%- for member in parent.members | unique(case_sensitive=true) %}
      {%- do declared.append(assay.literal(member)) %}
    {%- endfor %}
    case when {{ parent.value ~ ' is not null' if name else 'not ' ~ has_none_at_root }} then
    assay_members(_document, {{ pointer }}, {{ prefix }}, list_filter(
        json_keys({{ parent.get('value', '_document') }}),
        lambda _name: {{ '_name not in (%s)' % assay.wrap(declared, width=72) | indent(12) if declared else 'true' }}
    )) end{{ ',' if not loop.last }}
    {%- endfor %}
)
{%- endmacro %}

{#- A `type` violation for each place where a path expects an object and finds another value. -#}
{% macro misshapen_parents(layout) -%}
  {%- set tests = [] -%}
  {%- for name, parent in layout.parents.items() if name -%}
    {%- set containers = "'object', 'array'" if (parent.members | join).isdigit() else "'object'" -%}
    {%- set is_broken = 'assay_json_kind(%s) not in (%s)' % (parent.value, containers) -%}
    {%- set violations = assay.violation(
      is_broken, 'type', name, 'assay_json_text(%s)' % parent.value, 'must be a JSON object'
    ) -%}
    {%- do tests.append({'is_broken': is_broken, 'violations': violations}) -%}
  {%- endfor -%}
  {{ assay.violation_list(tests) }}
{%- endmacro %}
