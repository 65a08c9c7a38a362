version: 2
models:
  - name: dim_products
    description: >-
      One row per product that has ever been valid. One that has left the catalogue stays, flagged,
      with its last values.
    config:
      contract: {enforced: true}
      meta:
        grain: [product_id]
        owner: {team: analytics, email: analytics@example.com}
    columns:
      - name: product_id
        data_type: bigint
        description: The catalogue's product number.
        constraints:
          - {type: not_null}
          - {type: primary_key}
        data_tests: [unique, not_null]
      - name: sku
        data_type: varchar(20)
        description: The code on the shelf label.
        constraints: [{type: not_null}]
      - name: product_name
        data_type: varchar(200)
        description: The name that shoppers see.
        constraints: [{type: not_null}]
      - name: category
        data_type: varchar(20)
        description: The department.
        constraints: [{type: not_null}]
      - name: unit_price
        data_type: numeric(10, 2)
        description: The list price of one unit, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "unit_price > 0"}
      - name: stock_quantity
        data_type: integer
        description: Units in the warehouse. 0 once the product is deleted.
        constraints:
          - {type: not_null}
          - {type: check, expression: "stock_quantity >= 0"}
      - name: stock_level
        data_type: varchar(20)
        description: The highest level in the stock_levels seed whose minimum the quantity reaches.
        constraints:
          - {type: not_null}
          - {type: check, expression: "stock_level in ('out_of_stock', 'low', 'normal', 'high')"}
        data_tests:
          - accepted_values:
              arguments: {values: [out_of_stock, low, normal, high]}
      - name: is_deleted
        data_type: boolean
        description: Whether the product has left the catalogue.
        constraints: [{type: not_null}]

unit_tests:
  - name: dim_products_takes_the_highest_level_reached
    model: dim_products
    given:
      - input: ref('silver_products_history')
        format: csv
        rows: |
          product_id,stock_quantity,_valid_to,_is_deleted
          1,0,,false
          2,9,,false
          3,0,2025-03-04 00:00:00Z,false
          3,10,,false
          4,50,,true
      - input: ref('stock_levels')
        rows:
          - {stock_level: out_of_stock, min_quantity: 0}
          - {stock_level: low, min_quantity: 1}
          - {stock_level: normal, min_quantity: 10}
    expect:
      format: csv
      rows: |
        product_id,stock_quantity,stock_level,is_deleted
        1,0,out_of_stock,false
        2,9,low,false
        3,10,normal,false
        4,0,out_of_stock,true
