with
products as (
    select
        *,
        case when _is_deleted then 0 else stock_quantity end as quantity_on_hand
    from {{ ref('silver_products_history') }}
    where _valid_to is null
),

stock_levels as (
    select
        stock_level,
        min_quantity,
        lead(min_quantity) over (order by min_quantity) as next_min_quantity
    from {{ ref('stock_levels') }}
)

select
    cast(products.product_id as bigint) as product_id,
    cast(products.sku as varchar(20)) as sku,
    cast(products.product_name as varchar(200)) as product_name,
    cast(products.category as varchar(20)) as category,
    cast(products.unit_price as numeric(10, 2)) as unit_price,
    cast(products.quantity_on_hand as integer) as stock_quantity,
    cast(stock_levels.stock_level as varchar(20)) as stock_level,
    cast(products._is_deleted as boolean) as is_deleted
from products
left join stock_levels
    on
        products.quantity_on_hand >= stock_levels.min_quantity
        and coalesce(products.quantity_on_hand < stock_levels.next_min_quantity, true)
order by products.product_id
