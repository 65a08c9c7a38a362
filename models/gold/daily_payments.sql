with
dates as (
    select * from {{ ref('dim_dates') }}
),

totals as (
    select
        cast(occurred_at at time zone 'UTC' as date) as payment_date,
        count(case when event_type = 'payment' then 1 end) as count_payments,
        sum(case when event_type = 'payment' then amount else 0 end) as paid_amount,
        count(case when event_type = 'refund' then 1 end) as count_refunds,
        sum(case when event_type = 'refund' then amount else 0 end) as refunded_amount
    from {{ ref('silver_order_events') }}
    group by payment_date
)

select
    cast(dates.date_day as date) as payment_date,
    cast(coalesce(totals.count_payments, 0) as bigint) as count_payments,
    cast(coalesce(totals.paid_amount, 0) as numeric(18, 2)) as paid_amount,
    cast(coalesce(totals.count_refunds, 0) as bigint) as count_refunds,
    cast(coalesce(totals.refunded_amount, 0) as numeric(18, 2)) as refunded_amount,
    cast(coalesce(totals.paid_amount - totals.refunded_amount, 0) as numeric(18, 2)) as net_amount
from dates
left join totals on dates.date_day = totals.payment_date
order by dates.date_day
