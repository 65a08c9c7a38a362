with
dates as (
    select * from {{ ref('dim_dates') }}
),

totals as (
    select
        order_date,
        count(*) as count_orders,
        sum(order_total + discount_amount) as gross_sales,
        sum(discount_amount) as discounts,
        sum(case when status = 'refunded' then order_total else 0 end) as refunds
    from {{ ref('fct_orders', v=2) }}
    where status in ('completed', 'refunded')
    group by order_date
)

select
    cast(dates.date_day as date) as sales_date,
    cast(coalesce(totals.count_orders, 0) as bigint) as count_orders,
    cast(coalesce(totals.gross_sales, 0) as numeric(18, 2)) as gross_sales,
    cast(coalesce(totals.discounts, 0) as numeric(18, 2)) as discounts,
    cast(coalesce(totals.refunds, 0) as numeric(18, 2)) as refunds,
    cast(coalesce(totals.gross_sales - totals.discounts - totals.refunds, 0) as numeric(18, 2))
        as net_sales
from dates
left join totals on dates.date_day = totals.order_date
order by dates.date_day
