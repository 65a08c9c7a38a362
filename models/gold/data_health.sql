with
ledger as (
    select * from {{ ref('audit_ledger') }}
),

deliveries as (
    select
        feed,
        max(case when status in ('accepted', 'repeat') then ingested_at end) as last_delivery_at,
        count(case when needs_action then 1 end) as count_waiting
    from {{ ref('audit_deliveries') }}
    group by feed
)

select
    cast(ledger.feed as varchar) as feed,
    cast(ledger.owner_team as varchar) as owner_team,
    cast(deliveries.last_delivery_at as timestamptz) as last_delivery_at,
    cast(ledger.rows_current as bigint) as rows_current,
    cast(ledger.rows_quarantined as bigint) as rows_quarantined,
    cast(ledger.rows_unresolved as bigint) as rows_unresolved,
    cast(ledger.quarantined_percent as numeric(5, 2)) as quarantined_percent,
    cast(coalesce(deliveries.count_waiting, 0) as bigint) as count_deliveries_waiting
from ledger
left join deliveries on ledger.feed = deliveries.feed
order by ledger.feed
