{#
  Most records of a large delivery are plain: every value is written the standard way, and keeps every
  rule. A first pass stores those at a third of the cost. It rejects nothing: whatever it leaves is
  judged by the staging SQL itself.
#}
{% macro least_for_shortcut() %}{% do return(50000) %}{% endmacro %}

{# The deliveries after the `last` judged: those `taken` for the shortcut, and the `others`. #}
{% macro deliveries_for_shortcut(contract, last) %}
  {% set version = contract.versions[0] %}
  {% set is_derived = contract.delivery == 'cdc' or version.columns | rejectattr('slot') | list or version.columns | selectattr('rules.encoding') | list %}
  {% set landed = [] if is_derived else run_query(
    "select sequence, rows_landed, extent = 'whole' from %s where feed = %s and rows_landed > 0 and sequence > %d order by sequence"
    % (assay.delivery_log(), assay.literal(contract.feed), last)
  ) | list %}
  {% set whole = landed | selectattr(2) | list %}
  {% if not whole or whole | sum(attribute=1) < assay.least_for_shortcut() %}{% do return({'taken': [], 'others': true}) %}{% endif %}
  {% set taken = whole | map(attribute=0) | map('int') | list %}
  {% set unsure = assay.without_decimal_points(contract, taken) %}
  {% do return({
    'taken': taken | reject('in', unsure) | list,
    'others': unsure + landed | rejectattr(2) | map(attribute=0) | map('int') | list,
  }) %}
{% endmacro %}

{% macro is_among(sequences) -%}
  _sequence between {{ sequences | min }} and {{ sequences | max }}
  {%- if sequences | length <= (sequences | max) - (sequences | min) %} and _sequence in ({{ sequences | join(', ') }}){% endif %}
{%- endmacro %}

{% macro records_of(contract, sequences) -%}
  (select * from bronze.{{ assay.identifier(contract.feed) }} where {{ assay.is_among(sequences) }})
{%- endmacro %}

{# The columns in which the first pass takes a point for the decimal mark, though the contract does not say so. #}
{% macro pointed_columns(contract) %}
  {% set columns = [] %}
  {% for column in contract.versions[0].columns if (column.type.family == 'double' or column.type.scale) and not assay.stated_decimal(contract.format) %}
    {% do columns.append(column) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}

{# The deliveries in which that may be wrong. Only a comma or a second point can show another spelling. #}
{% macro without_decimal_points(contract, sequences) %}
  {% set columns, tests, doubts, unsure = assay.pointed_columns(contract), [], {}, [] %}
  {% for column in columns %}
    {% do tests.append("bool_or(contains(%(cell)s, ',') or %(cell)s like '%%.%%.%%')" % {'cell': assay.identifier(column.slot)}) %}
  {% endfor %}
  {% set survey = 'select _sequence, %s from %s where not _is_json group by all having %s' % (tests | join(', '), assay.records_of(contract, sequences), tests | join(' or ')) %}
  {% for row in (run_query(survey) if columns else []) %}{% do doubts.update({row[0] | int: row}) %}{% endfor %}
  {% for row in (run_query(assay.spellings_sql(contract, assay.records_of(contract, doubts | list), columns)) if doubts else []) %}
    {% for at in range(1, row | length) if doubts[row[0] | int][at] and row[at] != 'point' %}{% do unsure.append(row[0] | int) %}{% endfor %}
  {% endfor %}
  {% do return(unsure | unique | list) %}
{% endmacro %}

{% macro spellings_sql(contract, bronze, columns) -%}
{%- set v = 'v' ~ contract.versions[0].major -%}
set variable assay_first_to_survey = 0;
with {{ assay.versioned_fields(contract, bronze) }}, {{ assay.prepare_values(contract.versions[0], contract) }}, {{ assay.settle_spellings(columns, v, contract) }}
select _sequence, * exclude (_sequence) from spellings_{{ v }} where _sequence in (select _sequence from {{ bronze }})
{%- endmacro %}

{#- One scan of bronze feeds both the table of `plain` records and the rest, which then go to `table`. -#}
{% macro shortcut_statements(contract, table, plain, sequences) -%}
{%- set records = assay.records_of(contract, sequences) -%}
create table if not exists {{ plain }} as select * exclude (_version, _has_key, _violations, _warnings, _raw) from {{ table }} where false;
create or replace temp table ":rest" as select unnest({{ assay.whole_record(contract, has_cells=true) }}) from {{ records }} where false;

with
{{ assay.test_for_plain(contract, records) }},

stored as (
    insert into {{ plain }} select * exclude (":record", ":is_plain") from tested where ":is_plain"
)

insert into ":rest" select unnest(":record") from tested where not ":is_plain";

insert into {{ table }}
{{ assay.staging_sql(dict(contract, pointed=assay.pointed_columns(contract) | map(attribute='name') | list), '":rest"') }};

drop table ":rest";
{%- endmacro %}
