{# The columns in which the fast path takes a point for the decimal mark, though the contract does not say so. #}
{% macro columns_with_points(contract) %}
  {% set columns = [] %}
  {% for column in assay.staged_columns(contract.versions[0], contract) if column.locale == 'number' %}
    {% if column.type.family == 'double' or column.type.scale %}{% do columns.append(column) %}{% endif %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}

{#
  The deliveries in which that may be wrong. Only a comma or a second point can show another locale. Where a
  column of whole numbers has one, it and the others bear on each other, so all are judged together.
#}
{% macro without_decimal_points(contract, whole, sequences) %}
  {% set with_points = assay.columns_with_points(contract) | map(attribute='name') | list %}
  {% set staged = assay.staged_columns(contract.versions[0], contract) if with_points else [] %}
  {% set columns, tests, suspects, unsure = staged | selectattr('locale', 'eq', 'number') | list, [], {}, [] %}
  {% for column in columns %}
    {% do tests.append("bool_or(contains({0}, ',') or {0} like '%.%.%')".format(assay.identifier(column.slot))) %}
  {% endfor %}
  {% set survey %}
    select _sequence, {{ tests | join(', ') }} from {{ assay.records_of(contract, assay.is_among(whole, sequences)) }}
    where list_has_any(":marked", [{{ assay.literals(columns | map(attribute='slot')) }}])
    group by all having {{ tests | join(' or ') }}
  {% endset %}
  {% for row in (run_query(survey) if columns else []) %}{% do suspects.update({row[0] | int: row}) %}{% endfor %}
  {% set locales = suspects and assay.locales_sql(contract, assay.is_among(suspects | list, sequences), columns) %}
  {% for row in (run_query(locales) if suspects else []) %}
    {% for at in range(1, row | length) %}
      {% set has_marks, is_point = suspects[row[0] | int][at], columns[at - 1].name in with_points %}
      {% if row[at] not in ['point', 'unknown', none] or (has_marks and not (is_point and row[at] == 'point')) %}
        {% do unsure.append(row[0] | int) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(unsure | unique | list) %}
{% endmacro %}

{% macro locales_sql(contract, condition, columns) -%}
{%- set version, records = contract.versions[0], assay.records_of(contract, condition) -%}
with
{{ assay.read_fields(contract, records) }},
{{- assay.versioned_fields(contract) }}
{{ assay.prepare_values(columns, version, contract) }},
{{ assay.detect_locales(columns, 'v' ~ version.major, contract) | replace(assay.first_to_survey(), 0) }}
select _sequence, * exclude (_sequence) from locales_v{{ version.major }}
where _sequence in (select _sequence from {{ records }})
{%- endmacro %}
