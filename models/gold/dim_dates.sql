with
activity as (
    select ordered_at as happened_at from {{ ref('silver_orders') }}
    union all
    select occurred_at as happened_at from {{ ref('silver_order_events') }}
),

span as (
    select
        cast(min(happened_at) at time zone 'UTC' as date) as first_date,
        cast(max(happened_at) at time zone 'UTC' as date) as last_date
    from activity
),

calendar as (
    select unnest(generate_series(first_date, last_date, interval 1 day)) as date_day
    from span
)

select
    cast(date_day as date) as date_day,
    cast(year(date_day) as smallint) as calendar_year,
    cast(quarter(date_day) as smallint) as calendar_quarter,
    cast(month(date_day) as smallint) as calendar_month,
    cast(date_trunc('week', date_day) as date) as week_start_date,
    cast(isodow(date_day) as smallint) as day_of_week,
    cast(dayname(date_day) as varchar(9)) as day_name,
    cast(isodow(date_day) >= 6 as boolean) as is_weekend
from calendar
order by date_day
