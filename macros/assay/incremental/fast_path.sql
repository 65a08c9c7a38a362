{#
  Most records of a large delivery are clean: every value is written the standard way, and keeps every
  rule. The fast path stores those at a third of the cost. It rejects nothing: whatever it leaves is
  judged by the staging SQL itself.
#}
{% macro fast_path_min_rows() %}{% do return(var('assay_fast_path_min_rows', 50000)) %}{% endmacro %}

{# The deliveries after the `last` judged: those `taken` for the fast path, and the `others`. #}
{% macro deliveries_for_fast_path(contract, last) %}
  {% set columns = contract.versions[0].columns %}
  {% set is_derived = contract.delivery == 'cdc' or assay.source_of(contract).is_table
    or columns | rejectattr('slot') | list or columns | selectattr('rules.encoding') | list %}
  {% set query %}
    select sequence, rows_landed, extent = 'whole' from {{ assay.delivery_log() }}
    where feed = {{ assay.literal(contract.feed) }} and rows_landed > 0 and sequence > {{ last }}
    order by sequence
  {% endset %}
  {% set landed = [] if is_derived else run_query(query) | list %}
  {% set whole = landed | selectattr(2) | list %}
  {% if not whole or whole | sum(attribute=1) < assay.fast_path_min_rows() %}
    {% do return({'taken': [], 'others': true}) %}
  {% endif %}
  {% set taken = whole | map(attribute=0) | map('int') | list %}
  {% set unsure = assay.without_decimal_points(contract, taken) %}
  {% set unsure = unsure + assay.erased_deliveries(contract).sequences | select('in', taken) | list %}
  {% do return({
    'taken': taken | reject('in', unsure) | list,
    'others': unsure | unique | list + landed | rejectattr(2) | map(attribute=0) | map('int') | list,
  }) %}
{% endmacro %}

{% macro is_among(sequences) -%}
  {%- set first, last = sequences | min, sequences | max -%}
  _sequence between {{ first }} and {{ last }}
  {%- if sequences | length <= last - first %} and _sequence in ({{ sequences | join(', ') }}){% endif %}
{%- endmacro %}

{% macro records_of(contract, sequences) -%}
  (select * from bronze.{{ assay.identifier(contract.feed) }} where {{ assay.is_among(sequences) }})
{%- endmacro %}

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
{% macro without_decimal_points(contract, sequences) %}
  {% set with_points = assay.columns_with_points(contract) | map(attribute='name') | list %}
  {% set staged = assay.staged_columns(contract.versions[0], contract) if with_points else [] %}
  {% set columns, tests, suspects, unsure = staged | selectattr('locale', 'eq', 'number') | list, [], {}, [] %}
  {% for column in columns %}
    {% do tests.append("bool_or(contains({0}, ',') or {0} like '%.%.%')".format(assay.identifier(column.slot))) %}
  {% endfor %}
  {% set survey %}
    select _sequence, {{ tests | join(', ') }} from {{ assay.records_of(contract, sequences) }}
    where list_has_any(":marked", [{{ assay.literals(columns | map(attribute='slot')) }}])
    group by all having {{ tests | join(' or ') }}
  {% endset %}
  {% for row in (run_query(survey) if columns else []) %}{% do suspects.update({row[0] | int: row}) %}{% endfor %}
  {% for row in (run_query(assay.locales_sql(contract, suspects | list, columns)) if suspects else []) %}
    {% for at in range(1, row | length) %}
      {% set has_marks, is_point = suspects[row[0] | int][at], columns[at - 1].name in with_points %}
      {% if row[at] not in ['point', 'unknown', none] or (has_marks and not (is_point and row[at] == 'point')) %}
        {% do unsure.append(row[0] | int) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(unsure | unique | list) %}
{% endmacro %}

{% macro locales_sql(contract, sequences, columns) -%}
{%- set version, records = contract.versions[0], assay.records_of(contract, sequences) -%}
set variable assay_first_to_survey = 0;
with
{{ assay.read_fields(contract, records) }},
{{- assay.versioned_fields(contract) }}
{{ assay.prepare_values(columns, version, contract) }},
{{ assay.detect_locales(columns, 'v' ~ version.major, contract) }}
select _sequence, * exclude (_sequence) from locales_v{{ version.major }}
where _sequence in (select _sequence from {{ records }})
{%- endmacro %}

{#- One scan of bronze feeds both the table of `clean` records and the rest, which then go to `table`. -#}
{% macro fast_path_statements(contract, table, clean, sequences) -%}
{%- set records = assay.records_of(contract, sequences) -%}
create table if not exists {{ clean }} as
select * exclude (_version, _has_key, _violations, _warnings, _raw) from {{ table }} where false;
create or replace temp table ":rest" as
select unnest({{ assay.whole_record(contract, has_cells=true) }}) from {{ records }} where false;
with
{{ assay.find_clean_records(contract, records) }},
stored as (
    insert into {{ clean }} select * exclude (":record", ":is_clean") from tested where ":is_clean"
)
insert into ":rest" select unnest(":record") from tested where not ":is_clean";
insert into {{ table }}
{{ assay.staging_sql(contract, '":rest"', assay.columns_with_points(contract) | map(attribute='name') | list) }};
drop table ":rest";
{%- endmacro %}
