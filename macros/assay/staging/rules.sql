{#
  The rules over one typed value. `bad` is a template or a macro for SQL that is true when the value
  breaks the rule, and `compare` the same for a bound. `message` finishes a sentence about the field,
  and never quotes the value, which may be personal.
#}
{% macro value_rules() %}
  {% do return({
    'enum': {'bad': assay.breaks_enum, 'message': 'must be one of: %s'},
    'minimum': {'compare': '<', 'message': 'must be at least %s'},
    'maximum': {'compare': '>', 'message': 'must be at most %s'},
    'exclusive_minimum': {'compare': '<=', 'message': 'must be above %s'},
    'exclusive_maximum': {'compare': '>=', 'message': 'must be below %s'},
    'multiple_of': {'bad': assay.breaks_multiple_of, 'message': 'must be a multiple of %s'},
    'min_length': {'bad': 'length(%s) < %s', 'message': 'must have at least %s characters'},
    'max_length': {'bad': 'length(%s) > %s', 'message': 'must have at most %s characters'},
    'pattern': {'bad': 'not regexp_matches(%s, %s)', 'message': 'must match %s'},
    'format': {'bad': assay.breaks_format, 'message': 'must have the format %s'},
  }) %}
{% endmacro %}

{% macro breaks_enum(value, allowed, type) -%}
  {{ value }} not in ({{ assay.typed_literals(allowed, type) }})
{%- endmacro %}

{#- An exact number is compared in its own type, since one wide enough for both sides may not exist. -#}
{% macro breaks_bound(value, operator, bound, type) -%}
  {%- if 'scale' not in type -%}
    {{ value }} {{ operator }} {{ assay.typed_literals([bound], type) }}
  {%- else -%}
    {%- set steps = assay.in_steps(bound, type) -%}
    {%- set edge = steps.ceiling if operator in ['<', '>='] else steps.floor -%}
    {%- if steps.least <= edge <= steps.greatest -%}
      {{ value }} {{ operator }} {{ assay.typed_literals([assay.steps_as_text(edge, type)], type) }}
    {%- else -%}
      {{ value ~ ' is not null' if (edge > steps.greatest) == (operator[0] == '<') else 'false' }}
    {%- endif -%}
  {%- endif -%}
{%- endmacro %}

{#- A double is divided as the decimal that it prints as, so that 0.3 is a multiple of 0.1. -#}
{% macro breaks_multiple_of(value, step, type) -%}
  {%- if type.family == 'double' -%}
    {%- set step = assay.plain_number(step) -%}
    {%- set decimal = assay.convert_exact_number('cast(%s as varchar)' % value, "'native'", assay.parse_type('numeric(38, 20)'), {}) -%}
    coalesce({{ decimal }} % {{ step }} <> 0, not isfinite({{ value }} / {{ step }}) or {{ value }} / {{ step }} <> round({{ value }} / {{ step }}))
  {%- else -%}
    {%- set count = assay.steps_in_multiple(step, type) -%}
    {{ value }}{{ ' % ' ~ assay.typed_literals([assay.steps_as_text(count, type)], type) if count }} <> 0
  {%- endif -%}
{%- endmacro %}

{# A column's rules as a flat list of {rule, limit, is_warning}, including the length in varchar(n). #}
{% macro column_rules(column) %}
  {% set rules = [] %}
  {% for rule in assay.value_rules() | list + ['min_items', 'max_items'] if rule in column.rules %}
    {% do rules.append({'rule': rule, 'limit': column.rules[rule], 'is_warning': rule in column.warn}) %}
  {% endfor %}
  {% set length = column.type.get('item', column.type).get('length') %}
  {% set declared = rules | selectattr('rule', 'eq', 'max_length') | rejectattr('is_warning') | list %}
  {% if length and declared %}
    {% do declared[0].update({'limit': [length, declared[0].limit] | min}) %}
  {% elif length %}
    {% do rules.append({'rule': 'max_length', 'limit': length, 'is_warning': false}) %}
  {% endif %}
  {% do return(rules) %}
{% endmacro %}

{#- True when the column's typed value, or any item of its list, breaks the rule. -#}
{% macro breaks_rule(column, rule, limit) -%}
  {%- set name = assay.identifier(column.name) -%}
  {%- if rule in ['min_items', 'max_items'] -%}
    array_length({{ name }}) {{ '<' if rule == 'min_items' else '>' }} {{ limit }}
  {%- else -%}
    {%- set type = column.type.get('item', column.type) -%}
    {%- set value = '_item' if column.type.family == 'list' else name -%}
    {%- set spec = assay.value_rules()[rule] -%}
    {%- if 'compare' in spec -%}
      {%- set bad = assay.breaks_bound(value, spec.compare, limit, type) -%}
    {%- elif spec.bad is string -%}
      {%- set bad = spec.bad % (value, assay.literal(limit) if limit is string else limit) -%}
    {%- else -%}
      {%- set bad = spec.bad(value, limit, type) -%}
    {%- endif -%}
    {{ 'list_bool_or(list_transform(%s, lambda _item: %s))' % (name, bad) if column.type.family == 'list' else bad }}
  {%- endif -%}
{%- endmacro %}

{% macro rule_message(column, rule, limit) %}
  {% if rule in ['min_items', 'max_items'] %}
    {% do return('must have at %s %s items' % ('least' if rule == 'min_items' else 'most', limit)) %}
  {% endif %}
  {% set type = column.type.get('item', column.type) %}
  {% set shown = [] %}
  {% for value in (limit[:20] if rule == 'enum' else [limit]) %}
    {% do shown.append(assay.written_value(value, type)) %}
  {% endfor %}
  {% set more = ', ...' if rule == 'enum' and limit | length > 20 else '' %}
  {% do return(('each item ' if column.type.family == 'list' else '') ~ assay.value_rules()[rule].message % (shown | join(', ') ~ more)) %}
{% endmacro %}

{# What a value of this type looks like, for a `type` violation. #}
{% macro type_message(type, format) %}
  {% set range = assay.integer_ranges().get(type.name) %}
  {% do return({
    'integer': range and 'a whole number from %s to %s' % (range[0], range[1]),
    'numeric': type.family == 'numeric' and 'a number with at most %s digits before the decimal mark and %s after it, written %s'
      % (type.precision - type.scale, type.scale, 'with "%s"' % assay.stated_decimal(format) if assay.stated_decimal(format) else 'like the rest of its column'),
    'double': 'a finite number',
    'boolean': 'true or false',
    'varchar': 'text',
    'date': 'a real date, written ' ~ format.get('date', 'like the rest of its column and with a four-digit year, or as the contract says in format.date'),
    'time': 'a time of day, written HH:MM:SS',
    'timestamp': 'a real time with no offset, written ' ~ format.get('timestamp', 'YYYY-MM-DD HH:MM:SS or as the contract says in format.timestamp'),
    'timestamptz': 'a real time with its offset, written ' ~ format.get('timestamp', 'YYYY-MM-DDTHH:MM:SSZ or as the contract says in format.timestamp'),
    'uuid': 'a UUID',
    'json': 'valid JSON',
    'list': type.family == 'list' and 'a JSON array in which each item is ' ~ assay.type_message(type.item, format),
  }[type.family]) %}
{% endmacro %}
