version: 2
models:
  - name: daily_sales
    description: >-
      One row per day, quiet days as zero, over the completed and refunded orders placed on it. A
      refund counts against the day of its order.
    config:
      contract: {enforced: true}
      meta:
        grain: [sales_date]
        owner: {team: analytics, email: analytics@example.com}
    constraints:
      - type: check
        expression: net_sales = gross_sales - discounts - refunds
    columns:
      - name: sales_date
        data_type: date
        description: The day the orders were placed, in UTC.
        constraints:
          - {type: not_null}
          - {type: primary_key}
          - {type: foreign_key, to: ref('dim_dates'), to_columns: [date_day]}
        data_tests:
          - unique
          - not_null
          - relationships:
              arguments: {to: ref('dim_dates'), field: date_day}
      - name: count_orders
        data_type: bigint
        description: Completed and refunded orders.
        constraints:
          - {type: not_null}
          - {type: check, expression: "count_orders >= 0"}
      - name: gross_sales
        data_type: numeric(18, 2)
        description: Their value before discounts, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "gross_sales >= 0"}
      - name: discounts
        data_type: numeric(18, 2)
        description: What was taken off, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "discounts >= 0"}
      - name: refunds
        data_type: numeric(18, 2)
        description: The totals of the orders that were refunded, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "refunds >= 0"}
      - name: net_sales
        data_type: numeric(18, 2)
        description: Gross sales less discounts and refunds, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "net_sales >= 0"}

unit_tests:
  - name: daily_sales_nets_discounts_and_refunds_and_keeps_quiet_days
    model: daily_sales
    given:
      - input: ref('dim_dates')
        rows: [{date_day: 2025-03-03}, {date_day: 2025-03-04}]
      - input: ref('fct_orders', v=2)
        format: csv
        rows: |
          order_id,order_date,order_total,discount_amount,status
          1,2025-03-03,90.00,10.00,completed
          2,2025-03-03,18.00,2.00,refunded
          3,2025-03-03,500.00,5.00,cancelled
          4,2025-03-04,500.00,5.00,pending
    expect:
      format: csv
      rows: |
        sales_date,count_orders,gross_sales,discounts,refunds,net_sales
        2025-03-03,2,120.00,12.00,18.00,90.00
        2025-03-04,0,0.00,0.00,0.00,0.00
