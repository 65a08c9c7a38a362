{# What landing logged about every file, and which stored rows each snapshot lacked. #}
{% macro delivery_log() %}bronze._deliveries{% endmacro %}
{% macro gone_rows() %}bronze._gone{% endmacro %}

{% macro landed_deliveries(contract, staging=none) -%}
landed as (
    select * from {{ assay.delivery_log() }}
    where feed = {{ assay.literal(contract.feed) }} and outcome = 'landed'
)
{%- endmacro %}

{#-
  Decides which of a feed's landed deliveries count, ending in the CTE `verdicts`: its log, with
  status (accepted, held or withdrawn) and reason. The query must open with `with recursive`.
-#}
{% macro delivery_verdicts(contract, staging) -%}
{%- set is_snapshot = contract.delivery == 'snapshot' -%}
{{ assay.landed_deliveries(contract) }},

{{ assay.count_invalid_in_snapshots(contract, staging) if is_snapshot else assay.count_invalid(staging) }},
{%- set has_rules, holds_drift = assay.delivery_rules(contract) != [], contract.drift == 'hold' %}
{% if contract.delivery == 'cdc' %}
{{ assay.find_event_holds(contract, staging) }},
{% endif %}
{%- if holds_drift %}
{{ assay.find_drift_holds(staging) }},
{% endif %}
screened as (
    select
        landed.*,
        coalesce(invalid.rows_invalid, 0) as rows_invalid,
        coalesce(invalid.rows_without_key, 0) as rows_without_key,
        coalesce(decision = 'withdraw', false) as is_withdrawn,
        coalesce(decision = 'release', was_accepted) as is_settled,
        {{ 'checks.warning' if has_rules else 'cast(null as varchar)' }} as warning,
        nullif(concat_ws(
            '; ',
            {{ assay.volume_hold_reasons(contract) | indent(12) }}
            {%- if not contract.key and not is_snapshot and not contract.resent %}
            case when count(*) filter (decision is distinct from 'withdraw')
                over (partition by path order by file_sequence range between unbounded preceding and 1 preceding) > 0
                then 'the file was rewritten and the feed has no key; '
                    || 'say what that means with `resent: replace` or `resent: append`' end,
            {%- endif %}
            {%- if not is_snapshot %}
            case when withdrawn_start is not null
                then 'it adds to ' || withdrawn_start || ', which was withdrawn; releasing that brings all of the file '
                    || 'back, and releasing this with `--sequence ' || sequence || '` only what was added' end,
            {%- endif %}
            {%- if is_snapshot and not contract.snapshot_by %}
            case when is_part
                then 'it is named like one part of a snapshot. If the files of a folder are one snapshot, '
                    || 'set `snapshot_by: folder`; if each is the whole table, `snapshot_by: file`' end,
            {%- endif %}
            {{ 'checks.hold, ' if has_rules }}{{ 'drift_hold, ' if holds_drift }}
            {{- 'event_hold' if contract.delivery == 'cdc' else 'null' }}
        ), '') as hold_reason
    from landed
    {{- '\n    left join event_holds using (sequence)' if contract.delivery == 'cdc' }}
    {{- '\n    left join drift_holds using (sequence)' if holds_drift }}
    left join invalid using (sequence)
    {%- if has_rules %}
    left join (select sequence as of_file, hold, warning from {{ assay.beside(staging, 'checks') }}) as checks
        on checks.of_file = landed.file_sequence
    {%- endif %}
),

{{ assay.compare_with_last_accepted(contract) }},

verdicts as (
    select
        *,
        case
            when is_withdrawn then 'withdrawn' when is_settled or hold_reasons is null then 'accepted' else 'held'
        end as status,
        case
            when decision is not null then decision_reason
            when not is_settled and hold_reasons is not null then hold_reasons
            {%- if is_snapshot and contract.key %}
            when rows_without_key > 0
                then 'deletes nothing, because ' || rows_without_key || ' of its records '
                    || case when rows_without_key = 1 then 'has' else 'have' end || ' no readable key'
            {%- endif %}
        end as verdict_reason
    from compared
)
{%- endmacro %}

{% macro count_invalid(staging) -%}
invalid as (
    select _sequence as sequence, count(*) as rows_invalid, count(*) filter (not _has_key) as rows_without_key
    from {{ staging }} as records
    inner join (select sequence as _sequence, cut_line as ":cut_line" from landed) as cuts using (_sequence)
    where {{ assay.counts_as_invalid() }} and (_line >= ":cut_line") is not true
    group by _sequence
)
{%- endmacro %}

{#- A total is no record, so it says nothing of how sound its delivery is. -#}
{% macro counts_as_invalid() -%}
  _violations is not null and _violations[1].rule <> 'total_row'
{%- endmacro %}

{#- Why a delivery is outside its own limits, each followed by a comma. -#}
{% macro volume_hold_reasons(contract) -%}
{%- set volume, total = contract.volume, 'rows_in_file' if assay.source_of(contract).is_table else 'rows_delivered' -%}
{%- if 'min_rows' in volume %}
case when rows_in_file < {{ volume.min_rows }}
    then rows_in_file || ' records is below volume.min_rows {{ volume.min_rows }}' end,
{%- endif %}
{%- if 'max_rows' in volume %}
case when rows_in_file > {{ volume.max_rows }}
    then rows_in_file || ' records is above volume.max_rows {{ volume.max_rows }}' end,
{%- endif %}
{%- if contract.max_invalid_percent is not none %}
case when 100 * invalid.rows_invalid > {{ assay.number_literal(contract.max_invalid_percent) }} * {{ total }}
    then invalid.rows_invalid || ' invalid records of ' || {{ total }}
        || ' is above max_invalid_percent {{ contract.max_invalid_percent }}' end,
{%- endif %}
{%- endmacro %}
