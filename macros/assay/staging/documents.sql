{#
  Where a contract's fields are in a JSON document:
    members  SQL that extracts them all from `_document`, in one parse
    values   slot -> its extracted value. A dotted name is a key if there is one, else a path.
    parents  dotted path -> {path, members, value} for the root and for each object on a path,
             except inside a field that is read whole
  Unless it `sees_nulls`, a field that is null may look absent.
#}
{% macro document_layout(fields, sees_nulls=true) %}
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
        {% do parents.update({parent: {'path': segments[:depth], 'members': [], 'value': '":members"[%d]' % (paths | length)}}) %}
      {% endif %}
      {% do parents[parent].members.append(segments[depth]) %}
    {% endfor %}
  {% endfor %}
  {% set pointers = [] %}
  {% for path in paths or [[]] %}{% do pointers.append(assay.json_pointer(path)) %}{% endfor %}
  {% set members = 'json_extract(_document, [%s])' % pointers | join(', ') %}
  {# A struct is quicker than a list, where the names can be a struct's. #}
  {% if not sees_nulls and modules.re.fullmatch('[A-Za-z0-9_ ]+', names | join) and names | select | unique | list == names %}
    {% set members = 'from_json(_document, %s)' % assay.literal(tojson({}.fromkeys(names, 'json'))) %}
    {% for slot, field in fields.items() %}{% do values.update({slot: '":members".' ~ assay.identifier(field.name)}) %}{% endfor %}
  {% endif %}
  {% do return({'members': members, 'values': values, 'parents': parents}) %}
{% endmacro %}

{#- The members of `_document` that no version of the contract reads, as a list of {field, value}. -#}
{% macro undeclared_members(layout, has_none_at_root='false') -%}
list_concat(
  {%- for name, parent in layout.parents.items() %}
  {%- set pointer = assay.json_pointer(parent.path) %}
  {%- set member = "json_extract(_document, %s || '/' || replace(replace(_key, '~', '~0'), '/', '~1'))" % pointer %}
  {{ 'case when not %s then ' % has_none_at_root if not name }}list_transform(
    list_filter(json_keys({{ parent.get('value', '_document') }}), lambda _key: {{ '_key not in (%s)' % assay.literals(parent.members | unique(case_sensitive=true) | list) if parent.members else 'true' }}),
    lambda _key: {'field': {{ assay.literal(name ~ '.') ~ ' || ' if name }}_key, 'value': {{ assay.let('_json', member, assay.json_text('_json')) | indent(4) }} }
  ){{ ' end' if not name }}{{ ',' if not loop.last }}
  {%- endfor %}
)
{%- endmacro %}

{#- A `type` violation for each place where a path expects an object and finds a plain value. -#}
{% macro misshapen_parents(layout) -%}
  {%- set findings = [] -%}
  {%- for name, parent in layout.parents.items() if name -%}
    {%- set containers = "'object', 'array'" if (parent.members | join).isdigit() else "'object'" -%}
    {%- do findings.append({
      'when': '%s not in (%s)' % (assay.json_kind(parent.value), containers),
      'violation': assay.violation("'type'", assay.literal(name), assay.json_text(parent.value), "'must be a JSON object'"),
    }) -%}
  {%- endfor -%}
  {{ assay.violation_list(findings) }}
{%- endmacro %}
