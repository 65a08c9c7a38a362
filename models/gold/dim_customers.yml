version: 2
models:
  - name: dim_customers
    description: >-
      One row per customer who has ever been valid, with no name or e-mail address in clear. A
      deleted customer stays, flagged, so that past sales keep their buyer.
    config:
      contract: {enforced: true}
      meta:
        grain: [customer_id]
        owner: {team: analytics, email: analytics@example.com}
    constraints:
      - type: check
        expression: is_deleted = (email_hash is null)
    columns:
      - name: customer_id
        data_type: bigint
        description: The CRM's customer number.
        constraints:
          - {type: not_null}
          - {type: primary_key}
        data_tests: [unique, not_null]
      - name: email_hash
        data_type: varchar(64)
        description: HMAC-SHA256 of the lower-case e-mail address. Null once the customer is deleted.
      - name: country_code
        data_type: varchar(2)
        description: The billing country, in ISO 3166-1.
        constraints: [{type: not_null}]
      - name: country_name
        data_type: varchar
        description: The billing country in English.
        constraints: [{type: not_null}]
      - name: segment
        data_type: varchar(20)
        description: Whether the account is private or a firm.
        constraints:
          - {type: not_null}
          - {type: check, expression: "segment in ('consumer', 'business')"}
        data_tests:
          - accepted_values:
              arguments: {values: [consumer, business]}
      - name: signed_up_date
        data_type: date
        description: When the account was opened.
        constraints: [{type: not_null}]
      - name: is_marketable
        data_type: boolean
        description: Whether the customer accepts offers and is not deleted.
        constraints: [{type: not_null}]
      - name: is_deleted
        data_type: boolean
        description: Whether the CRM has deleted the customer.
        constraints: [{type: not_null}]

unit_tests:
  - name: dim_customers_keeps_the_last_version_and_flags_the_deleted
    model: dim_customers
    overrides:
      macros: {assay.keyed_hash: "'hashed'"}
    given:
      - input: ref('silver_customers_history')
        format: csv
        rows: |
          customer_id,email,country_code,accepts_marketing,_valid_to,_is_deleted
          1,a@example.com,US,false,2025-03-04 00:00:00Z,false
          1,a@example.com,NO,true,,false
          2,b@example.com,US,true,2025-03-04 00:00:00Z,false
          2,b@example.com,US,true,,true
      - input: ref('countries')
        rows:
          - {country_code: US, country_name: United States}
          - {country_code: "NO", country_name: Norway}
    expect:
      format: csv
      rows: |
        customer_id,email_hash,country_name,is_marketable,is_deleted
        1,hashed,Norway,true,false
        2,,United States,false,true
