with products as (
    select * from {{ ref('dim_products') }}
    where not is_deleted
)

select
    cast(category as varchar(20)) as category,
    cast(count(*) as bigint) as count_products,
    cast(count(case when stock_level = 'out_of_stock' then 1 end) as bigint) as count_out_of_stock,
    cast(count(case when stock_level = 'low' then 1 end) as bigint) as count_low_stock,
    cast(sum(stock_quantity) as bigint) as stock_quantity,
    cast(sum(stock_quantity * unit_price) as numeric(24, 2)) as stock_value
from products
group by category
order by category
