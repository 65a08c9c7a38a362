version: 2
sources:
  - name: shop
    schema: bronze
    tables:
      - name: order_items
        description: One row per product in an order.
        config:
          freshness: {warn_after: {count: 24, period: hour}}
          loaded_at_field: _ingested_at
          meta:
            contract:
              version: "1.0.0"
              owner: {team: checkout, email: checkout@example.com, webhook_env: CHECKOUT_WEBHOOK}
              key: [order_item_id]
              max_quarantined_percent: 20
        columns:
          - name: order_item_id
            data_type: bigint
            description: Checkout's line number, unique across orders.
          - name: order_id
            data_type: bigint
            description: The order.
            config: {meta: {contract: {required: true, references: orders.order_id}}}
          - name: product_id
            data_type: bigint
            description: What was bought.
            config: {meta: {contract: {required: true, references: products.product_id}}}
          - name: quantity
            data_type: integer
            description: How many.
            config: {meta: {contract: {required: true, minimum: 1, maximum: 10000}}}
          - name: unit_price
            data_type: numeric(10, 2)
            description: The list price of one unit when it was bought.
            config: {meta: {contract: {required: true, minimum: 0, unit: USD}}}
