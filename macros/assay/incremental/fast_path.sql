{#
  Most records of a large delivery are clean: every value is written the standard way, and keeps every
  rule. The fast path stores those at a third of the cost. It rejects nothing: whatever it leaves is
  judged by the staging SQL itself.
#}
{% macro fast_path_min_rows() %}{% do return(var('assay_fast_path_min_rows', 50000)) %}{% endmacro %}

{# Conditions for the deliveries after the `last` judged: those `taken` for the fast path, and any `others`. #}
{% macro deliveries_for_fast_path(contract, last) %}
  {% set columns = contract.versions[0].columns %}
  {% set is_derived = contract.delivery == 'cdc' or assay.source_of(contract).is_table
    or columns | rejectattr('slot') | list or columns | selectattr('rules.encoding') | list %}
  {% set query %}
    select sequence, rows_landed, extent = 'whole' from {{ assay.delivery_log() }}
    where feed = {{ assay.literal(contract.feed) }} and rows_landed > 0 and sequence > {{ last }}
    order by sequence
  {% endset %}
  {% set landed = [] if is_derived or assay.is_sampled() else run_query(query) | list %}
  {% set whole = landed | selectattr(2) | list %}
  {% if not whole or whole | sum(attribute=1) < assay.fast_path_min_rows() %}
    {% do return({'taken': none, 'others': '_sequence > %d' % last}) %}
  {% endif %}
  {% set sequences = landed | map(attribute=0) | map('int') | list %}
  {% set whole = whole | map(attribute=0) | map('int') | list %}
  {% set unsure = assay.without_decimal_points(contract, whole, sequences) %}
  {% set taken = whole | reject('in', unsure + assay.erased_deliveries(contract).sequences) | list %}
  {% set others = sequences | reject('in', set(taken)) | list %}
  {% do return({
    'taken': assay.is_among(taken, sequences) if taken else none,
    'others': assay.is_among(others, sequences) if others else none,
  }) %}
{% endmacro %}

{#- For `some` of a feed's `sequences`. DuckDB makes a join of a long list, after which rows are slower to store. -#}
{% macro is_among(some, sequences) -%}
  {%- set first, last = some | min, some | max -%}
  {%- set gaps = sequences | select('gt', first) | select('lt', last) | reject('in', set(some)) | list -%}
  _sequence between {{ first }} and {{ last }}
  {%- if gaps and gaps | length < some | length %} and _sequence not in ({{ gaps | join(', ') }})
  {%- elif gaps %} and _sequence in ({{ some | join(', ') }}){% endif %}
{%- endmacro %}

{% macro records_of(contract, condition) -%}
  (select * from bronze.{{ assay.identifier(contract.feed) }} where {{ condition }})
{%- endmacro %}

{#
  A feed's view is a union. DuckDB passes one branch of it straight on to two tables, but would hold all the rows of
  several in memory. So each large one is scanned alone.
#}
{% macro branches_to_scan(records) %}
  {% set large, small = [], [] %}
  {% for branch, count in run_query('select ":branch", count(*) from %s group by all order by all' % records) %}
    {% do (large if count >= 50000 else small).append(branch | int) %}
  {% endfor %}
  {% do return(large + [small | join(', ')] if small else large) %}
{% endmacro %}

{#
  A list of cells is slow to make, and only the records that are not clean need it. So where `records` are one branch,
  and a field reads each of its cells, this gives the slots from which to make theirs later.
#}
{% macro slots_of_cells(records, branches) %}
  {% set query = 'select unnest(":cell_slots") from (select ":cell_slots" from %s limit 1)' % records %}
  {% do return(run_query(query) | map(attribute=0) | list if branches is number else []) %}
{% endmacro %}

{#- One scan of bronze feeds both the table of `clean` records and the rest, which then go to `table`. -#}
{% macro fast_path_statements(contract, table, clean, taken) -%}
{%- set records = assay.records_of(contract, taken) -%}
create table if not exists {{ clean }} as
select {{ assay.clean_columns(contract) }} from {{ table }} where false;
create or replace temp table ":rest" as
select unnest({{ assay.whole_record(contract) }}) from {{ records }} where false;
{%- for branches in assay.branches_to_scan(records) %}
{%- set scanned = assay.records_of(contract, '%s and ":branch" in (%s)' % (taken, branches)) %}
{%- set slots = assay.slots_of_cells(scanned, branches) %}
with
{{ assay.find_clean_records(contract, '(select * replace (null::varchar[] as _cells) from %s)' % scanned
    if slots else scanned) }},
stored as (
    insert into {{ clean }} select * exclude (":record", ":is_clean") from tested where ":is_clean"
)
insert into ":rest"
select *{{ ' replace ([%s] as _cells)' % assay.identifiers(slots) if slots }}
from (select unnest(":record") from tested where not ":is_clean");
{%- endfor %}
insert into {{ table }}
{{ assay.staging_of_rest(contract) }};
drop table ":rest";
{%- endmacro %}

{#- A clean record keeps every rule, so a text with an `enum` fits that type, which is quicker to store. -#}
{% macro clean_columns(contract) -%}
  {%- set enums = {} -%}
  {%- for column in contract.versions[0].columns if column.type.family == 'varchar' and column.rules.get('enum') -%}
    {%- set allowed = set(column.rules.enum | map('string')) | sort(case_sensitive=true) -%}
    {%- do enums.update({column.name: assay.literals(allowed)} if (allowed | join).isprintable() else {}) -%}
  {%- endfor -%}
  {%- for name in contract.columns | map(attribute='name') -%}
    {{ 'cast(null as enum(%s)) as ' % enums[name] if name in enums }}{{ assay.identifier(name) }}, {% endfor -%}
  _delivery, _line, _sequence, _ingested_at
{%- endmacro %}

{% macro staging_of_rest(contract) -%}
{{ assay.staging_sql(contract, '":rest"', assay.columns_with_points(contract) | map(attribute='name') | list) }}
{%- endmacro %}

{#- Staging's last columns, for a clean record. -#}
{% macro verdict_on_clean(contract) %}{{ assay.literal(contract.version) }}, true, null, null, null{% endmacro %}
