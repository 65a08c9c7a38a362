-- Each total is worked out by several routes, which must give the same figure.
{% set completed = "status = 'completed'" %}
{% set routes = [
    ('revenue', 'amount', ref('silver_orders'), completed),
    ('revenue', 'order_total', ref('fct_orders', v=2), completed),
    ('revenue', 'order_amount', ref('fct_orders', v=1), completed),
    ('revenue', 'revenue', ref('customer_metrics'), 'true'),
    ('revenue', 'net_sales', ref('daily_sales'), 'true'),
    ('items', 'quantity * unit_price', ref('silver_order_items'), 'true'),
    ('items', 'line_total', ref('fct_order_items', v=2), 'true'),
    ('items', 'line_amount', ref('fct_order_items', v=1), 'true'),
    ('payments', 'amount', ref('silver_order_events'), "event_type = 'payment'"),
    ('payments', 'paid_amount', ref('daily_payments'), 'true'),
    ('stock', 'stock_quantity', ref('silver_products'), 'true'),
    ('stock', 'stock_quantity', ref('dim_products'), 'true'),
    ('stock', 'stock_quantity', ref('stock_by_category'), 'true'),
] %}

with figures as (
    {% for total, amount, relation, condition in routes %}
        select
            '{{ total }}' as total,
            '{{ relation.identifier }}' as route,
            coalesce(sum({{ amount }}), 0) as figure
        from {{ relation }}
        where {{ condition }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    total,
    string_agg(route || ' ' || figure, ', ' order by route) as routes
from figures
group by total
having min(figure) <> max(figure)
