{#
  How a column's cells are respelled before they are converted, or none. `signs` are what a cell can
  show of its column's spelling; there are none where the contract has settled it.
#}
{% macro speller(column, contract) %}
  {% set family, format = column.type.family, contract.format %}
  {% if contract.delivery == 'cdc' and column.slot %}
    {% do return(none) %}
  {% elif family in ['integer', 'numeric', 'double'] %}
    {% do return({
      'respell': assay.respell_number, 'sign': assay.number_sign, 'settle': assay.number_spelling, 'doubt': assay.number_doubt,
      'signs': [] if assay.stated_decimal(format) else ['point', 'comma', 'lone point', 'lone comma'],
    }) %}
  {% elif family in ['date', 'timestamp', 'timestamptz'] and family.removesuffix('tz') not in format %}
    {% do return({
      'respell': assay.respell_date, 'sign': assay.date_sign, 'settle': assay.date_spelling, 'doubt': assay.date_doubt,
      'signs': ['day first', 'month first'], 'witness': assay.date_witness,
    }) %}
  {% endif %}
  {% do return({'respell': assay.respell_clock, 'signs': []} if family == 'time' else none) %}
{% endmacro %}

{% macro is_stray(count, among) -%}
  ({{ count }} <= 1 or 10 * {{ count }} <= {{ among }})
{%- endmacro %}

{#-
  Step 1c. Numbers and dates in one spelling, as "<column>:plain", ending in the CTE plain_v<n>.
  The contract's `pointed` columns are already known to have decimal points.
-#}
{% macro respell_values(version, contract) -%}
{%- set v = 'v' ~ version.major -%}
{%- set open = [] -%}
{%- set pointed = contract.get('pointed', []) if not version.sunset else [] -%}
{%- for column in version.columns if column.name not in pointed and (assay.speller(column, contract) or {}).get('signs') %}{% do open.append(column) %}{% endfor -%}
{%- if open -%}
{{ assay.settle_spellings(open, v, contract) }},

{% endif -%}
plain_{{ v }} as (
    select
        {%- for column in version.columns if assay.speller(column, contract) %}
        {%- set value = assay.value_names(column, contract) %}
        {%- set spelling = "'point'" if column.name in pointed else "coalesce(%s, 'plain')" % assay.identifier(column.name ~ ':spelling') %}
        case
            when {{ value.kind }} <> 'cell' or {{ value.text }} is null then {{ value.text }}
            else {{ assay.speller(column, contract).respell(value.text, spelling, contract.format) | indent(12) }}
        end as {{ value.plain }},
        {%- endfor %}
        records.*
    from values_{{ v }} as records
    {%- if open %}
    left join spellings_{{ v }} using (_sequence)
    {%- endif %}
)
{%- endmacro %}

{#-
  Each column's spelling in each delivery, from the whole file: a tail with what came before it, and
  a snapshot with its unchanged rows. A speller's `settle` is given SQL for each sign's `count`, and
  for whether it `varies`: whether two different values show it.
-#}
{% macro settle_spellings(columns, v, contract) -%}
{%- set is_snapshot = contract.delivery == 'snapshot' -%}
{%- set log = '(select 1 as sequence, 1 as file_sequence)' if contract.is_table else assay.delivery_log() -%}
signs_{{ v }} as (
    select
        {%- for column in columns %}
        {%- set value = assay.value_names(column, contract) %}
        {{ value.text }} as ":text{{ loop.index }}",
        case when {{ value.kind }} = 'cell' then {{ assay.speller(column, contract).sign(value.text) | indent(8) }} end as ":sign{{ loop.index }}",
        {%- endfor %}
        _sequence, _line
    from values_{{ v }}
    where _sequence >= {{ 1 if contract.is_table else assay.first_to_survey() }}{{ ' and ":is_row"' if columns | selectattr('slot') | list == columns }}
),

tallies_{{ v }} as (
    select
        {%- for column in columns %}
        {%- set speller, at = assay.speller(column, contract), loop.index %}
        {%- for sign in speller.signs %}
        {%- set witness = 'case when ":sign%d" = \'%s\' then %s end' % (at, sign, speller.get('witness', assay.identity)('":text%d"' % at)) %}
        count(case when ":sign{{ at }}" = '{{ sign }}' then 1 end) as "{{ at }} {{ sign }}",
        {%- if not sign.startswith('lone') %} min({{ witness }}) as "{{ at }} {{ sign }} from", max({{ witness }}) as "{{ at }} {{ sign }} to",{% endif %}
        {%- endfor %}
        {%- endfor %}
        _sequence{{ ', gone_in' if is_snapshot }}
    from signs_{{ v }}
    {%- if is_snapshot %}
    left join {{ assay.gone_rows() }} as gone on gone.sequence = _sequence and gone.line = _line
    {%- endif %}
    group by _sequence{{ ', gone_in' if is_snapshot }}
),

spellings_{{ v }} as (
    select
        {%- for column in columns %}
        {%- set speller, at, seen = assay.speller(column, contract), loop.index, {'count': {}, 'varies': {}} %}
        {%- for sign in speller.signs %}
        {%- do seen.count.update({sign: 'sum("%d %s")' % (at, sign)}) %}
        {%- do seen.varies.update({sign: 'min("%d %s from") < max("%d %s to")' % (at, sign, at, sign)}) %}
        {%- endfor %}
        {{ speller.settle(seen) | indent(8) }} as {{ assay.identifier(column.name ~ ':spelling') }},
        {%- endfor %}
        whole.sequence as _sequence
    from tallies_{{ v }} as tallies
    inner join {{ log }} as part on part.sequence = tallies._sequence
    inner join {{ log }} as whole on whole.sequence >= part.sequence and
        {{ 'whole.feed = part.feed and whole.sequence < least(gone_in, part.next_whole, 2147483647)' if is_snapshot else 'whole.file_sequence = part.file_sequence' }}
    group by whole.sequence
)
{%- endmacro %}

{% macro identity(value) %}{% do return(value) %}{% endmacro %}

{#- The staging materialization raises this when it appends, so that old deliveries are not read again. -#}
{% macro first_to_survey() -%}
  coalesce(getvariable('assay_first_to_survey'), 0)
{%- endmacro %}
