{#-
  A delivery is measured against the last one accepted, which depends on the verdicts before it.
  Ends in the CTE `compared`.
-#}
{% macro compare_with_last_accepted(contract) -%}
{%- set hold_reasons = [] -%}
{%- set drop = contract.volume.get('max_drop_percent') -%}
{%- if drop is not none -%}
  {%- do hold_reasons.append(
    ("case when 100 * (prior.rows_in_file - this.rows_in_file) > %s * prior.rows_in_file"
    ~ " then this.rows_in_file || ' records after '"
    ~ " || prior.rows_in_file || ' in ' || prior.delivery || ' is a drop above volume.max_drop_percent %s' end")
    % (assay.number_literal(drop), drop)
  ) -%}
{%- endif -%}
{%- set counts_keys = drop is not none and drop < 100 and contract.delivery == 'snapshot' and contract.key -%}
{%- if counts_keys -%}
  {%- set lost = 'list_filter(this.losses, lambda _loss: _loss.since = prior.sequence)[1].count_rows' -%}
  {%- do hold_reasons.append('coalesce(%s, %s)' % (hold_reasons.pop(), (
    "'it would delete ' || %s || ' of the ' || prior.rows_in_file || ' records in ' || prior.delivery"
    ~ " || ', which is above volume.max_drop_percent %s' || %s"
  ) % (lost, drop, assay.hint_of_parts(contract)))) -%}
{%- endif -%}
{%- if contract.delivery == 'snapshot' and contract.ordered_names -%}
  {%- do hold_reasons.append(
    "case when this.name_rank < prior.last_name_rank"
    ~ " then 'late: its name sorts before that of the current snapshot, ' || prior.last_name"
    ~ " || '; if names carry no order, set `ordered_names: false`' end"
  ) -%}
{%- endif -%}
{%- set watches_shape = assay.watches_shape(contract) -%}
{%- if watches_shape and contract.max_invalid_percent is none -%}
  {%- do hold_reasons.append(assay.mostly_invalid_snapshot(contract)) -%}
{%- endif -%}
{%- if not hold_reasons -%}
compared as (
    select *, hold_reason as hold_reasons from screened
)
{%- else -%}
{%- set hold_reason = "nullif(concat_ws('; ', this.hold_reason, " ~ hold_reasons | join(', ') ~ "), '')" -%}
{%- set hold_reason = 'coalesce(%s, %s)' % (assay.changed_shape(), hold_reason) if watches_shape else hold_reason -%}
{%- set passes = 'not this.is_withdrawn and (this.is_settled or %s is null)' % hold_reason -%}
{{ assay.measure_losses(contract, drop) if counts_keys else 'measured as (select *, 0 as losses from screened)' }},

{{ adapter.dispatch('chain_of_accepted', 'assay')(passes) }},

baselines as (
    select
        measured.*,
        max(chain.sequence)
            over (order by measured.sequence rows between unbounded preceding and 1 preceding) as baseline
    from measured
    left join chain using (sequence)
),

compared as (
    select this.*, {{ hold_reason }} as hold_reasons
    from baselines as this
    left join screened as prior on prior.sequence = this.baseline
)
{%- endif -%}
{%- endmacro %}

{% macro hint_of_parts(contract) -%}
  {%- set folder = "regexp_extract(%s.delivery, '^.*/')" -%}
  {%- if contract.snapshot_by -%}
    ''
  {%- else -%}
    case when {{ folder % 'this' }} = {{ folder % 'prior' }} and this.delivery <> prior.delivery
        then '; if the files of a folder are one snapshot, set `snapshot_by: folder`' else '' end
  {%- endif -%}
{%- endmacro %}

{#- The CTE `chain`: from each settled delivery, the `prior`, it walks to the next that `passes`. -#}
{% macro default__chain_of_accepted(passes) -%}
chain (sequence) as (
    (select 0 union all select sequence from screened where is_settled and not is_withdrawn)
    union
    select min(this.sequence)
    from chain
    left join screened as prior on prior.sequence = chain.sequence
    inner join measured as this on this.sequence > chain.sequence
    where {{ passes }}
    group by chain.sequence
)
{%- endmacro %}

{# A snapshot with no key has no older version to fall back on, and a table's loader changes it unasked. #}
{% macro watches_shape(contract) %}
  {% do return(contract.delivery == 'snapshot' and (assay.source_of(contract).is_table or not contract.key)) %}
{% endmacro %}

{#- The log has each snapshot's `misfits` (see tables/shape.sql), and the first id of each in `shape_ids`. -#}
{% macro changed_shape() -%}
case when prior.shape_ids is not null
    then {{ assay.misfit_messages('not list_has_any(_misfit.ids, prior.shape_ids)') }} end
{%- endmacro %}

{% macro misfit_messages(condition) -%}
nullif(array_to_string(list_transform(
    list_filter(this.misfits, lambda _misfit: {{ condition }}), lambda _misfit: _misfit.message
), '; '), '')
{%- endmacro %}

{#- The first snapshot of files is taken as it is, so that its rejects can be seen. -#}
{% macro mostly_invalid_snapshot(contract) -%}
{%- set is_so = '({0}.rows_invalid > 0 and 100 * {0}.rows_invalid >= %d * {0}.rows_in_file)'
  % assay.mostly_invalid_percent() -%}
case when {{ is_so.format('this') }}
    and not coalesce({{ is_so.format('prior') }}, {{ not assay.source_of(contract).is_table }})
    then this.rows_invalid || ' of its ' || this.rows_in_file || ' records are invalid' || coalesce(
        ': ' || {{ assay.misfit_messages('_misfit.rejects') | indent(8) }},
        '. To take the others, set `max_invalid_percent: 100`'
    ) end
{%- endmacro %}
