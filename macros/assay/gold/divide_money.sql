{#
  An amount with two decimals divided by a positive count, rounded half away from zero. DuckDB's `/`
  goes through a double, so this works in whole cents. Null when the count is 0.
#}
{% macro divide_money(amount, count) -%}
  (sign({{ amount }}) * ((cast(abs({{ amount }}) * 200 as hugeint) + {{ count }}) // nullif(2 * {{ count }}, 0)) * 0.01)
{%- endmacro %}
