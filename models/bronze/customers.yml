version: 2
sources:
  - name: shop
    schema: bronze
    tables:
      - name: customers
        description: One change event for each insert, update or delete of a customer in the CRM.
        config:
          freshness: {warn_after: {count: 24, period: hour}}
          loaded_at_field: _ingested_at
          meta:
            contract:
              version: "1.0.0"
              owner: {team: crm, email: crm@example.com}
              key: [customer_id]
              delivery: cdc
              max_quarantined_percent: 20
        columns:
          - name: customer_id
            data_type: bigint
            description: The CRM's customer number.
          - name: full_name
            data_type: varchar(200)
            description: The name that the customer gave.
            config: {meta: {contract: {required: true, pii: true}}}
          - name: email
            data_type: varchar(254)
            description: Where receipts go.
            config: {meta: {contract: {required: true, format: email, pii: true}}}
          - name: country_code
            data_type: varchar(2)
            description: The country of the billing address, in ISO 3166-1.
            config: {meta: {contract: {required: true, references: countries.country_code}}}
          - name: segment
            data_type: varchar(20)
            description: Whether the account is private or a firm.
            config: {meta: {contract: {required: true, enum: [consumer, business]}}}
          - name: signed_up_date
            data_type: date
            description: When the account was opened. Debezium sends it as days since 1970.
            config: {meta: {contract: {required: true, encoding: days}}}
          - name: accepts_marketing
            data_type: boolean
            description: Whether the customer may be sent offers.
            config: {meta: {contract: {required: true}}}
