version: 2
sources:
  - name: shop
    schema: bronze
    tables:
      - name: orders
        description: One row per order, as checkout last saved it.
        config:
          freshness: {warn_after: {count: 24, period: hour}}
          loaded_at_field: _ingested_at
          meta:
            contract:
              version: "2.0.0"
              owner: {team: checkout, email: checkout@example.com, webhook_env: CHECKOUT_WEBHOOK}
              key: [order_id]
              latest_by: updated_at
              volume: {min_rows: 1}
              max_invalid_percent: 20
              max_quarantined_percent: 20
              checks: {saved_after_placed: updated_at >= ordered_at}
              previous:
                - version: "1.0.0"
                  # A real notice period is weeks or months. This one keeps the sample valid.
                  sunset: 2099-12-31
                  columns:
                    amount: {from: total}
                    discount: {data_type: "numeric(12, 2)"}
                    channel: absent
        columns:
          - name: order_id
            data_type: bigint
            description: Checkout's order number.
          - name: customer_id
            data_type: bigint
            description: Who ordered.
            config: {meta: {contract: {required: true, references: customers.customer_id}}}
          - name: status
            data_type: varchar(20)
            description: Where the order stands.
            config:
              meta:
                contract: {required: true, enum: [completed, pending, cancelled, refunded]}
          - name: ordered_at
            data_type: timestamptz
            description: When the order was placed.
            config:
              meta:
                contract: {required: true, minimum: "2000-01-01", maximum: "2100-01-01"}
          - name: updated_at
            data_type: timestamptz
            description: When checkout saved this version.
            config: {meta: {contract: {required: true}}}
          - name: amount
            data_type: numeric(12, 2)
            description: Total after discounts.
            config: {meta: {contract: {required: true, minimum: 0, unit: USD}}}
          - name: discount
            data_type: numeric(8, 2)
            description: What was taken off the list prices.
            config: {meta: {contract: {required: true, minimum: 0, unit: USD}}}
          - name: channel
            data_type: varchar(20)
            description: How the order was placed. Version 1 did not say.
            config: {meta: {contract: {required: true, enum: [web, app, phone]}}}
