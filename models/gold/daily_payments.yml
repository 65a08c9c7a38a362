version: 2
models:
  - name: daily_payments
    description: >-
      One row per day, quiet days as zero, over the money that moved on it.
    config:
      contract: {enforced: true}
      meta:
        grain: [payment_date]
        owner: {team: analytics, email: analytics@example.com}
    constraints:
      - type: check
        expression: net_amount = paid_amount - refunded_amount
    columns:
      - name: payment_date
        data_type: date
        description: The day of the payment or refund, in UTC.
        constraints:
          - {type: not_null}
          - {type: primary_key}
          - {type: foreign_key, to: ref('dim_dates'), to_columns: [date_day]}
        data_tests:
          - unique
          - not_null
          - relationships:
              arguments: {to: ref('dim_dates'), field: date_day}
      - name: count_payments
        data_type: bigint
        description: Payment events.
        constraints:
          - {type: not_null}
          - {type: check, expression: "count_payments >= 0"}
      - name: paid_amount
        data_type: numeric(18, 2)
        description: What they brought in, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "paid_amount >= 0"}
      - name: count_refunds
        data_type: bigint
        description: Refund events.
        constraints:
          - {type: not_null}
          - {type: check, expression: "count_refunds >= 0"}
      - name: refunded_amount
        data_type: numeric(18, 2)
        description: What they paid back, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "refunded_amount >= 0"}
      - name: net_amount
        data_type: numeric(18, 2)
        description: Paid less refunded, in USD. It can be negative.
        constraints: [{type: not_null}]

unit_tests:
  - name: daily_payments_counts_payments_and_refunds_only
    model: daily_payments
    given:
      - input: ref('dim_dates')
        rows: [{date_day: 2025-03-03}, {date_day: 2025-03-04}, {date_day: 2025-03-05}]
      - input: ref('silver_order_events')
        format: csv
        rows: |
          event_type,occurred_at,amount
          placed,2025-03-03 09:00:00Z,7.00
          payment,2025-03-03 09:01:00Z,20.00
          payment,2025-03-04 00:30:00+01:00,5.50
          refund,2025-03-05 12:00:00Z,20.00
    expect:
      format: csv
      rows: |
        payment_date,count_payments,paid_amount,count_refunds,refunded_amount,net_amount
        2025-03-03,2,25.50,0,0.00,25.50
        2025-03-04,0,0.00,0,0.00,0.00
        2025-03-05,0,0.00,1,20.00,-20.00
