{% macro violation_type() -%}
  struct("rule" varchar, "field" varchar, "value" varchar, "message" varchar)
{%- endmacro %}

{#- One violation. Every argument is SQL. -#}
{% macro violation(rule, field, value, message) -%}
  {'rule': {{ rule }}, 'field': cast({{ field }} as varchar), 'value': cast({{ value }} as varchar), 'message': {{ message }}}
{%- endmacro %}

{#-
  The violations among `findings`, or null when there are none. Each has `when` (SQL, true when the
  record is at fault), and either `violation` or a `list` of them. Only a bad record builds a list.
-#}
{% macro violation_list(findings) -%}
  {%- if not findings -%}
    cast(null as {{ assay.violation_type() }}[])
  {%- else -%}
case
  when {{ findings | map(attribute='when') | join(' or ') }}
    then list_concat(
      {%- for finding in findings %}
      case when {{ finding.when }} then {{ finding.get('list') or '[' ~ finding.violation ~ ']' }} end,
      {%- endfor %}
      cast([] as {{ assay.violation_type() }}[])
    )
end
  {%- endif -%}
{%- endmacro %}
