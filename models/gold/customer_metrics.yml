version: 2
models:
  - name: customer_metrics
    description: >-
      One row per customer, over their completed orders. Pending, cancelled and refunded orders do
      not count.
    config:
      contract: {enforced: true}
      meta:
        grain: [customer_id]
        owner: {team: analytics, email: analytics@example.com}
    constraints:
      - type: check
        expression: first_order_date <= last_order_date
    columns:
      - name: customer_id
        data_type: bigint
        description: The customer.
        constraints:
          - {type: not_null}
          - {type: primary_key}
          - {type: foreign_key, to: ref('dim_customers'), to_columns: [customer_id]}
        data_tests:
          - unique
          - not_null
          - relationships:
              arguments: {to: ref('dim_customers'), field: customer_id}
      - name: count_orders
        data_type: bigint
        description: Completed orders.
        constraints:
          - {type: not_null}
          - {type: check, expression: "count_orders >= 0"}
      - name: revenue
        data_type: numeric(18, 2)
        description: The sum of order_total over completed orders, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "revenue >= 0"}
      - name: average_order_value
        data_type: numeric(12, 2)
        description: Revenue divided by orders, with half a cent rounded up. Null with no orders.
        constraints: [{type: check, expression: "average_order_value >= 0"}]
      - name: first_order_date
        data_type: date
        description: The day of the first completed order.
      - name: last_order_date
        data_type: date
        description: The day of the last completed order.

unit_tests:
  - name: customer_metrics_counts_completed_orders_only
    model: customer_metrics
    given:
      - input: ref('dim_customers')
        rows: [{customer_id: 1}, {customer_id: 2}]
      - input: ref('fct_orders', v=2)
        format: csv
        rows: |
          customer_id,order_date,order_total,status
          1,2025-03-03,1.00,completed
          1,2025-03-05,1.01,completed
          1,2025-03-09,99.00,refunded
          2,2025-03-04,99.00,pending
    expect:
      format: csv
      rows: |
        customer_id,count_orders,revenue,average_order_value,first_order_date,last_order_date
        1,2,2.01,1.01,2025-03-03,2025-03-05
        2,0,0.00,,,
