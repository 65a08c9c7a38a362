version: 2
models:
  - name: dim_dates
    description: >-
      One row per day, in UTC, from the first order or event to the last.
    config:
      contract: {enforced: true}
      meta:
        grain: [date_day]
        owner: {team: analytics, email: analytics@example.com}
    columns:
      - name: date_day
        data_type: date
        description: The day.
        constraints:
          - {type: not_null}
          - {type: primary_key}
        data_tests: [unique, not_null]
      - name: calendar_year
        data_type: smallint
        description: The year.
        constraints: [{type: not_null}]
      - name: calendar_quarter
        data_type: smallint
        description: The quarter, from 1.
        constraints:
          - {type: not_null}
          - {type: check, expression: "calendar_quarter between 1 and 4"}
      - name: calendar_month
        data_type: smallint
        description: The month, from 1.
        constraints:
          - {type: not_null}
          - {type: check, expression: "calendar_month between 1 and 12"}
      - name: week_start_date
        data_type: date
        description: The Monday of the day's week.
        constraints: [{type: not_null}]
      - name: day_of_week
        data_type: smallint
        description: 1 for Monday to 7 for Sunday.
        constraints:
          - {type: not_null}
          - {type: check, expression: "day_of_week between 1 and 7"}
      - name: day_name
        data_type: varchar(9)
        description: The weekday in English.
        constraints: [{type: not_null}]
      - name: is_weekend
        data_type: boolean
        description: Whether it is Saturday or Sunday.
        constraints: [{type: not_null}]

unit_tests:
  - name: dim_dates_spans_orders_and_events_without_gaps
    model: dim_dates
    given:
      - input: ref('silver_orders')
        rows: [{ordered_at: "2024-02-28 23:30:00-05:00"}]
      - input: ref('silver_order_events')
        rows: [{occurred_at: "2024-03-02 10:00:00Z"}]
    expect:
      format: csv
      rows: |
        date_day,calendar_month,week_start_date,day_of_week,day_name,is_weekend
        2024-02-29,2,2024-02-26,4,Thursday,false
        2024-03-01,3,2024-02-26,5,Friday,false
        2024-03-02,3,2024-02-26,6,Saturday,true
