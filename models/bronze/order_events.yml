version: 2
sources:
  - name: shop
    schema: bronze
    tables:
      - name: order_events
        description: One row per thing that happened to an order. An event may be sent more than once.
        config:
          freshness: {warn_after: {count: 24, period: hour}}
          loaded_at_field: _ingested_at
          meta:
            contract:
              version: "1.0.0"
              owner: {team: payments, email: payments@example.com}
              key: [event_id]
              checks:
                money_has_amount: event_type not in ('payment', 'refund') or amount is not null
        columns:
          - name: event_id
            data_type: varchar(40)
            description: The same for every copy of an event.
          - name: order_id
            data_type: bigint
            description: The order.
            config: {meta: {contract: {required: true, references: orders.order_id}}}
          - name: event_type
            data_type: varchar(20)
            description: What happened.
            config:
              meta:
                contract: {required: true, enum: [placed, payment, shipped, cancelled, refund]}
          - name: occurred_at
            data_type: timestamptz
            description: When it happened.
            config:
              meta:
                contract: {required: true, minimum: "2000-01-01", maximum: "2100-01-01"}
          - name: amount
            data_type: numeric(12, 2)
            description: What was paid or refunded.
            config: {meta: {contract: {from: payment.amount, minimum: 0, unit: USD}}}
          - name: payment_method
            data_type: varchar(20)
            description: How the money moved.
            config: {meta: {contract: {from: payment.method, enum: [card, wallet, transfer]}}}
