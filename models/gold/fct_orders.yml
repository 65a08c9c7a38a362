version: 2
models:
  - name: fct_orders
    description: >-
      One row per order, in its newest valid version, sorted by date.
    config:
      contract: {enforced: true}
      meta:
        grain: [order_id]
        owner: {team: analytics, email: analytics@example.com}
    columns:
      - name: order_id
        data_type: bigint
        description: Checkout's order number.
        constraints:
          - {type: not_null}
          - {type: primary_key}
        data_tests: [unique, not_null]
      - name: customer_id
        data_type: bigint
        description: Who ordered.
        constraints:
          - {type: not_null}
          - {type: foreign_key, to: ref('dim_customers'), to_columns: [customer_id]}
        data_tests:
          - relationships:
              arguments: {to: ref('dim_customers'), field: customer_id}
      - name: order_date
        data_type: date
        description: The day the order was placed, in UTC.
        constraints:
          - {type: not_null}
          - {type: foreign_key, to: ref('dim_dates'), to_columns: [date_day]}
        data_tests:
          - relationships:
              arguments: {to: ref('dim_dates'), field: date_day}
      - name: order_total
        data_type: numeric(12, 2)
        description: What the customer owes after discounts, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "order_total >= 0"}
      - name: status
        data_type: varchar(20)
        description: Where the order stands.
        constraints:
          - {type: not_null}
          - {type: check, expression: "status in ('completed', 'pending', 'cancelled', 'refunded')"}
        data_tests:
          - accepted_values:
              arguments: {values: [completed, pending, cancelled, refunded]}
      - name: discount_amount
        data_type: numeric(12, 2)
        description: What was taken off the list prices, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "discount_amount >= 0"}
      - name: channel
        data_type: varchar(20)
        description: How the order was placed. Null where checkout did not say.
      - name: ordered_at
        data_type: timestamptz
        description: When the order was placed.
        constraints: [{type: not_null}]
    latest_version: 2
    versions:
      - v: 2
      - v: 1
        deprecation_date: 2027-12-31 00:00:00+00:00
        columns:
          - include: all
            exclude: [order_total, discount_amount, channel, ordered_at]
          - name: order_amount
            data_type: numeric(12, 2)
            description: What the customer owes after discounts, in USD. Version 2 calls it order_total.
            constraints:
              - {type: not_null}
              - {type: check, expression: "order_amount >= 0"}

unit_tests:
  - name: fct_orders_dates_an_order_in_utc
    model: fct_orders
    versions: {include: [2]}
    given:
      - input: ref('silver_orders')
        rows: [{order_id: 1, ordered_at: "2025-03-03 23:30:00-05:00", amount: 18.00, discount: 2.00}]
    expect:
      rows: [{order_id: 1, order_date: 2025-03-04, order_total: 18.00, discount_amount: 2.00}]

  - name: fct_orders_v1_calls_the_total_order_amount
    model: fct_orders
    versions: {include: [1]}
    given:
      - input: ref('fct_orders', v=2)
        rows: [{order_id: 1, order_total: 18.00, discount_amount: 2.00}]
    expect:
      rows: [{order_id: 1, order_amount: 18.00}]
