version: 2
sources:
  - name: shop
    schema: bronze
    tables:
      - name: products
        description: One row per product on sale. The whole catalogue is exported each night.
        config:
          freshness: {warn_after: {count: 24, period: hour}}
          loaded_at_field: _ingested_at
          meta:
            contract:
              version: "1.0.0"
              owner: {team: catalogue, email: catalogue@example.com}
              key: [product_id]
              delivery: snapshot
              volume: {min_rows: 1}
              max_invalid_percent: 20
        columns:
          - name: product_id
            data_type: bigint
            description: The catalogue's product number.
          - name: sku
            data_type: varchar(20)
            description: The code on the shelf label.
            config: {meta: {contract: {required: true, pattern: "^[A-Z]{3}-[0-9]{4}$"}}}
          - name: product_name
            data_type: varchar(200)
            description: The name that shoppers see.
            config: {meta: {contract: {required: true, min_length: 3, warn: [min_length]}}}
          - name: category
            data_type: varchar(20)
            description: The department.
            config: {meta: {contract: {required: true, enum: [kitchen, garden, office, bathroom]}}}
          - name: unit_price
            data_type: numeric(10, 2)
            description: The list price of one unit.
            config: {meta: {contract: {required: true, exclusive_minimum: 0, unit: USD}}}
          - name: stock_quantity
            data_type: integer
            description: Units in the warehouse.
            config: {meta: {contract: {required: true, minimum: 0, maximum: 1000000}}}
