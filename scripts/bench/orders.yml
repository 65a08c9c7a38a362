version: 2
sources:
  - name: bench
    schema: bronze
    tables:
      - name: orders
        config:
          meta:
            contract:
              version: "1.0.0"
              owner: {team: checkout, email: checkout@example.com}
              key: [order_id]
              latest_by: updated_at
              checks: {saved_after_placed: updated_at >= ordered_at}
        columns:
          - {name: order_id, data_type: bigint}
          - name: customer_id
            data_type: bigint
            config: {meta: {contract: {required: true, minimum: 1}}}
          - name: status
            data_type: varchar
            config: {meta: {contract: {required: true, enum: [placed, shipped, completed, refunded]}}}
          - name: amount
            data_type: numeric(12, 2)
            config: {meta: {contract: {required: true, minimum: 0}}}
          - name: currency
            data_type: varchar
            config: {meta: {contract: {required: true, pattern: "^[A-Z]{3}$"}}}
          - name: quantity
            data_type: integer
            config: {meta: {contract: {required: true, minimum: 1, maximum: 100}}}
          - name: ordered_at
            data_type: timestamptz
            config: {meta: {contract: {required: true}}}
          - name: updated_at
            data_type: timestamptz
            config: {meta: {contract: {required: true}}}
