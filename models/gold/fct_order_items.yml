version: 2
models:
  - name: fct_order_items
    description: >-
      One row per product in an order, sorted by date. An item in quarantine is missing, so an
      order's items can add up to less than the order.
    config:
      contract: {enforced: true}
      meta:
        grain: [order_item_id]
        owner: {team: analytics, email: analytics@example.com}
    columns:
      - name: order_item_id
        data_type: bigint
        description: Checkout's line number.
        constraints:
          - {type: not_null}
          - {type: primary_key}
        data_tests: [unique, not_null]
      - name: order_id
        data_type: bigint
        description: The order.
        constraints:
          - {type: not_null}
          - {type: foreign_key, to: ref('fct_orders'), to_columns: [order_id]}
        data_tests:
          - relationships:
              arguments: {to: ref('fct_orders'), field: order_id}
      - name: product_id
        data_type: bigint
        description: What was bought.
        constraints:
          - {type: not_null}
          - {type: foreign_key, to: ref('dim_products'), to_columns: [product_id]}
        data_tests:
          - relationships:
              arguments: {to: ref('dim_products'), field: product_id}
      - name: order_date
        data_type: date
        description: The day the order was placed, in UTC.
        constraints:
          - {type: not_null}
          - {type: foreign_key, to: ref('dim_dates'), to_columns: [date_day]}
        data_tests:
          - relationships:
              arguments: {to: ref('dim_dates'), field: date_day}
      - name: quantity
        data_type: integer
        description: How many.
        constraints:
          - {type: not_null}
          - {type: check, expression: "quantity > 0"}
      - name: unit_price
        data_type: numeric(10, 2)
        description: The list price of one unit when it was bought, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "unit_price >= 0"}
      - name: line_total
        data_type: numeric(14, 2)
        description: Quantity times unit price, before the order's discount, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "line_total = quantity * unit_price"}
    latest_version: 2
    versions:
      - v: 2
      - v: 1
        deprecation_date: 2027-12-31 00:00:00+00:00
        columns:
          - include: all
            exclude: [line_total, unit_price]
          - name: line_amount
            data_type: numeric(14, 2)
            description: Quantity times unit price, in USD. Version 2 calls it line_total.
            constraints:
              - {type: not_null}
              - {type: check, expression: "line_amount >= 0"}

unit_tests:
  - name: fct_order_items_prices_a_line_and_takes_the_date_of_its_order
    model: fct_order_items
    versions: {include: [2]}
    given:
      - input: ref('silver_order_items')
        rows: [{order_item_id: 7, order_id: 1, quantity: 3, unit_price: 19.99}]
      - input: ref('fct_orders', v=2)
        rows: [{order_id: 1, order_date: 2025-03-04}, {order_id: 2, order_date: 2025-03-05}]
    expect:
      rows: [{order_item_id: 7, order_date: 2025-03-04, line_total: 59.97}]

  - name: fct_order_items_v1_calls_the_total_line_amount
    model: fct_order_items
    versions: {include: [1]}
    given:
      - input: ref('fct_order_items', v=2)
        rows: [{order_item_id: 7, unit_price: 19.99, line_total: 59.97}]
    expect:
      rows: [{order_item_id: 7, line_amount: 59.97}]
