with
customers as (
    select * from {{ ref('dim_customers') }}
),

totals as (
    select
        customer_id,
        count(*) as count_orders,
        sum(order_total) as revenue,
        {{ assay.divide_money('sum(order_total)', 'count(*)') }} as average_order_value,
        min(order_date) as first_order_date,
        max(order_date) as last_order_date
    from {{ ref('fct_orders', v=2) }}
    where status = 'completed'
    group by customer_id
)

select
    cast(customers.customer_id as bigint) as customer_id,
    cast(coalesce(totals.count_orders, 0) as bigint) as count_orders,
    cast(coalesce(totals.revenue, 0) as numeric(18, 2)) as revenue,
    cast(totals.average_order_value as numeric(12, 2)) as average_order_value,
    cast(totals.first_order_date as date) as first_order_date,
    cast(totals.last_order_date as date) as last_order_date
from customers
left join totals on customers.customer_id = totals.customer_id
order by customers.customer_id
