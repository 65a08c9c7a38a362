{#-
  What each delivery's columns look like: a row for each `measure` of each `field`. Deliveries in `kept`
  are not read again. Each also has one row with no field, so that one with no valid record is known too.
  A large delivery is measured on about 2,000 of its records.
-#}
{% macro profile_sql(contract, staging, kept, records=none) -%}
with
{{ assay.source_of(contract).states(contract, staging) }},

pending as (
    select
        sequence, delivery, ingested_at, checksum, cast(null as bigint) as cut_line,
        sequence as ":of", 2000 / greatest(rows_delivered, 1) as ":share"
    from landed{{ ' anti join %s as kept using (sequence, checksum)' % kept if kept }}
),

{{ assay.delivered_records(contract, records or staging) }},

cells as (
    select ":of" as sequence, unnest([
        {%- for column in contract.columns %}
        {{ assay.profiled_cell(contract, column) | indent(8) }}{{ ',' if not loop.last }}
        {%- endfor %}
    ], recursive := true)
    from delivered{{ ' where not _is_deleted' if contract.delivery == 'cdc' }}
),

tallies as materialized (
    select sequence, field, kind, text, min(number) as number, count(*) as n
    from cells
    where kind is not null
    group by sequence, field, kind, text
),

running as (
    select
        *,
        sum(n) filter (text is not null) over of_field as count_given,
        sum(n) filter (number <> 0) over of_field as count_sized,
        max(n) filter (text is not null) over of_field as count_commonest,
        sum(n) filter (number <> 0) over (
            partition by sequence, field order by abs(number), text rows between unbounded preceding and current row
        ) as count_up_to
    from tallies
    window of_field as (partition by sequence, field)
),

columns as materialized (
    select
        sequence, field, kind,
        sum(n) as count_records,
        coalesce(max(count_given), 0) as count_given,
        coalesce(max(count_sized), 0) as count_sized,
        max(count_commonest) as count_commonest,
        min(text) filter (n = count_commonest) as commonest,
        coalesce(sum(n) filter (number < 0), 0) as count_negative,
        coalesce(sum(n) filter (number % 1 <> 0), 0) as count_fractional,
        sum(n * length(text)) as count_characters,
        coalesce(sum(n) filter (kind = 'text' and regexp_matches(text, '^[0-9]')), 0) as count_digit_first,
        min(abs(number)) filter (number <> 0 and 2 * count_up_to >= count_sized) / 2
            + min(abs(number)) filter (number <> 0 and 2 * count_up_to > count_sized) / 2 as median,
        max(number) as latest,
        {{ assay.names_a_period(contract) }} as is_period,
        count(text) = 1 as is_constant
    from running
    group by sequence, field, kind
),

measured as (
    {%- set is_number = "kind in ('integer', 'number') and not (is_period and is_constant)" %}
    {%- for measure, amount, count, applies in [
      ['nulls', 'count_records - count_given', 'count_records', 'true'],
      ['median', none, 'count_sized', is_number],
      ['zeros', 'count_given - count_sized', 'count_given', is_number],
      ['negatives', 'count_negative', 'count_given', is_number],
      ['fractions', 'count_fractional', 'count_given', "kind = 'number'"],
      ['digits', 'count_digit_first', 'count_given', "kind = 'text'"],
      ['length', 'count_characters', 'count_given', "kind = 'text'"],
      ['latest', none, 'count_given', "kind = 'moment' and not " ~ assay.is_private_field(contract)],
      ['commonest', 'count_commonest', 'count_given', "kind not in ('key', 'other')"],
    ] %}
    select
        sequence, field, '{{ measure }}' as measure,
        {{ "left(commonest, 200)" if measure == 'commonest' else "''" }} as label,
        {{ '(%s) / %s' % (amount, count) if amount else measure }} as value, {{ count }} as count_records
    from columns
    where {{ applies }} and {{ count }} > 0
    union all
    {%- endfor %}
    select sequence, field, 'label', text, n / count_given, count_given
    from tallies
    inner join columns using (sequence, field, kind)
    where kind in ('text', 'boolean') and 100 * n >= count_given and length(text) between 1 and 200
        and not is_period and not regexp_matches(text, '(?:19|20)[0-9]{2}')
    union all
    select sequence, '', 'volume', '', 0, 0 from pending
)

select
    sequence, checksum, field, measure, label,
    cast(value as double) as value, cast(count_records as bigint) as count_records
from measured
inner join pending using (sequence)
{{- '\nunion all\nselect * from %s as kept semi join landed using (sequence, checksum)' % kept if kept }}
{%- endmacro %}

{#- SQL that is true where `field` is named like the delivery's period or batch, which is meant to change. -#}
{% macro names_a_period(contract) -%}
  {%- set names = [] -%}
  {%- for column in contract.columns if modules.re.search(
    '(?i)(^|_)(month|week|weekday|day|dow|hour|quarter|period|season|batch|load|run)(_?(id|no|num|name|of_.*))?$',
    column.name
  ) %}{% do names.append(column.name) %}{% endfor -%}
  {{ 'field in (%s)' % assay.literals(names) if names else 'false' }}
{%- endmacro %}

{#- One column of one record. Of a feed's own id, and of a list or a document, only the nulls are measured. -#}
{% macro profiled_cell(contract, column) -%}
{%- set value, family = assay.identifier(column.name), column.type.family -%}
{%- set kind = 'key' if contract.key == [column.name] else {
  'integer': 'integer', 'numeric': 'number', 'double': 'number', 'varchar': 'text', 'boolean': 'boolean',
  'date': 'moment', 'timestamp': 'moment', 'timestamptz': 'moment', 'list': 'other', 'json': 'other',
}.get(family, 'scalar') -%}
{%- set number = {'integer': value, 'number': value, 'moment': 'floor(epoch(%s)) / 86400' % value}.get(kind, 'null') -%}
{%- set counts = assay.can_have_value(contract, column.name) -%}
{'field': {{ assay.literal(column.name) }}, 'kind':
    {{- " '%s'" % kind if counts == 'true' else " case when %s then '%s' end" % (counts, kind) }},
    'text': {{ "case when %s is not null then '' end" % value if kind in ['key', 'other']
      else 'cast(%s as varchar)' % value }},
    'number': cast({{ number }} as double)}
{%- endmacro %}
