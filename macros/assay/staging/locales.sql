{# The kind of locale that must be detected for a column, 'number' or 'date'; none where the contract states it. #}
{% macro locale_to_detect(column, contract) %}
  {% set family = column.type.family %}
  {% if contract.delivery == 'cdc' and column.slot %}
    {% do return(none) %}
  {% elif family in ['integer', 'numeric', 'double'] %}
    {% do return(none if assay.stated_decimal(contract.format) else 'number') %}
  {% endif %}
  {% set is_date = family in ['date', 'timestamp', 'timestamptz'] %}
  {% do return('date' if is_date and family.removesuffix('tz') not in contract.format else none) %}
{% endmacro %}

{% macro stated_decimal(format) %}
  {% do return(format.get('decimal') or {'.': ',', ',': '.'}.get(format.get('thousands'))) %}
{% endmacro %}

{#-
  Step 1c. Numbers and dates in their standard spelling, ending in the CTE standard_v<n>. `columns` are
  from `staged_columns`. Those named in `with_points` are already known to have decimal points.
-#}
{% macro standardise_values(columns, v, contract, with_points) -%}
{%- set to_detect = columns | selectattr('locale') | rejectattr('name', 'in', with_points) | list -%}
{%- if to_detect -%}
{{ assay.detect_locales(to_detect, v, contract) }},
{% endif -%}
{%- set respelled, lists = {}, [] -%}
{%- for kind, alike in (columns | selectattr('locale') | groupby('locale')) if alike | length > 12 -%}
  {%- set name = '":%ss"' % kind -%}
  {%- do lists.append(assay.standard_texts(kind, alike, with_points) ~ ' as ' ~ name) -%}
  {%- for column in alike %}{% do respelled.update({column.name: '%s[%d]' % (name, loop.index)}) %}{% endfor -%}
{%- endfor -%}
{%- set records = 'values_%s as records' % v ~ ('\n    left join locales_%s using (_sequence)' % v if to_detect) -%}
{%- if lists -%}
listed_{{ v }} as (
    select
        *,
        {{ lists | join(',\n') | indent(8) }}
    from {{ records }}
),
{% endif -%}
standard_{{ v }} as (
    select
        {%- for column in columns if column.standard != column.text %}
        {%- set text = respelled.get(column.name) or assay.standard_text(column, with_points, contract.format) %}
        {{ assay.aliased(text, column.standard) }},
        {%- endfor %}
        records.*
    from {{ 'listed_%s as records' % v if lists else records }}
)
{%- endmacro %}

{% macro locale_of(column, with_points) %}
  {% do return("'point'" if column.name in with_points else assay.identifier(column.name ~ ':locale')) %}
{% endmacro %}

{#- Those of many columns, as a list. That costs a little more for each value, but is planned once and not for each. -#}
{% macro standard_texts(kind, columns, with_points) -%}
list_transform([
    {%- for column in columns %}
    {'text': {{ column.text }}, 'kind': {{ column.kind }}, 'locale': {{ assay.locale_of(column, with_points) }}}
    {{- ',' if not loop.last }}
    {%- endfor %}
], lambda _value: assay_standard_{{ kind }}(_value.text, _value.kind, _value.locale))
{%- endmacro %}

{% macro standard_text(column, with_points, format) -%}
  {%- if column.locale -%}
    assay_standard_{{ column.locale }}({{ column.text }}, {{ column.kind }}, {{ assay.locale_of(column, with_points) }})
  {%- elif column.type.family == 'time' -%}
    assay_standard_time({{ column.text }}, {{ column.kind }})
  {%- else -%}
    {%- set mark = assay.stated_decimal(format) -%}
    {%- set any_grouping = 'assay_point_pattern()' if mark == '.' else 'assay_comma_pattern()' -%}
    {%- set pattern = assay.number_pattern(mark, format.thousands) if 'thousands' in format else any_grouping -%}
    {{ assay.sql_call('assay_stated_number', [column.text, column.kind, assay.literal(mark), pattern]) }}
  {%- endif -%}
{%- endmacro %}

{#-
  Each column's locale in each delivery, ending in the CTE locales_v<n>. The evidence is the whole file:
  a tail with what came before it, and a snapshot with its unchanged rows. A column of numbers that shows
  nothing itself takes the locale that all of them show together.
-#}
{% macro detect_locales(columns, v, contract) -%}
{{ assay.tally_clues(columns, v, contract) }},
locales_{{ v }} as (
    select
        {%- for column in columns %}
        assay_locale_at(":at", {{ loop.index }}, own, {{ 'shared' if column.locale == 'number' else 'null' }})
        {{- ' as ' ~ assay.identifier(column.name ~ ':locale') }},
        {%- endfor %}
        ":whole" as _sequence
    from (
        select ":whole", ":at", assay_own_locale(":tally") as own, assay_number_locale(":tally") as shared
        from tallies_{{ v }} group by grouping sets ((":whole", ":at"), (":whole"))
    )
    group by ":whole"
)
{%- endmacro %}

{#-
  The CTE tallies_v<n>: what each part of a ":whole" delivery shows of the column ":at" a position. The cells
  are put one under another, so that the query does not grow with the number of columns.
-#}
{% macro tally_clues(columns, v, contract) -%}
{%- set is_snapshot, source = contract.delivery == 'snapshot', assay.source_of(contract) -%}
tallies_{{ v }} as (
    select tallies.*, whole.sequence as ":whole"
    from (
        select _sequence, ":at", assay_clue_tally(evidence, text) as ":tally"{{ ', ":gone_in"' if is_snapshot }}
        from (
            select *, assay_evidence(text, is_date) as evidence
            from (
                select _sequence, _line, unnest([
                {%- for column in columns %}
                    assay_{{ column.locale }}_clue({{ loop.index }}, {{ column.text }}, {{ column.kind }})
                    {{- ',' if not loop.last }}
                {%- endfor %}
                ], recursive := true)
                from values_{{ v }}
                where _sequence >= {{ source.first_to_survey }}
                {{- ' and ":is_row"' if not columns | rejectattr('slot') | list }}
            )
            where text is not null
        )
        {%- if is_snapshot %}
        left join (
            select sequence as _sequence, line as _line, gone_in as ":gone_in" from {{ assay.gone_rows() }}
        ) as gone using (_sequence, _line)
        {%- endif %}
        group by _sequence, ":at"{{ ', ":gone_in"' if is_snapshot }}
    ) as tallies
    inner join {{ source.log }} as part on part.sequence = tallies._sequence
    inner join {{ source.log }} as whole on whole.sequence >= part.sequence
        {%- if is_snapshot %}
        and whole.feed = part.feed and whole.sequence < least(":gone_in", part.next_whole, 2147483647)
        {%- else %}
        and whole.file_sequence = part.file_sequence
        {%- endif %}
)
{%- endmacro %}
