version: 2
models:
  - name: stock_by_category
    description: >-
      One row per category, over the products that are in the catalogue now.
    config:
      contract: {enforced: true}
      meta:
        grain: [category]
        owner: {team: analytics, email: analytics@example.com}
    columns:
      - name: category
        data_type: varchar(20)
        description: The department.
        constraints:
          - {type: not_null}
          - {type: primary_key}
        data_tests: [unique, not_null]
      - name: count_products
        data_type: bigint
        description: Products on sale.
        constraints:
          - {type: not_null}
          - {type: check, expression: "count_products > 0"}
      - name: count_out_of_stock
        data_type: bigint
        description: Those whose stock level is out_of_stock.
        constraints:
          - {type: not_null}
          - {type: check, expression: "count_out_of_stock >= 0"}
      - name: count_low_stock
        data_type: bigint
        description: Those whose stock level is low.
        constraints:
          - {type: not_null}
          - {type: check, expression: "count_low_stock >= 0"}
      - name: stock_quantity
        data_type: bigint
        description: Units in the warehouse.
        constraints:
          - {type: not_null}
          - {type: check, expression: "stock_quantity >= 0"}
      - name: stock_value
        data_type: numeric(24, 2)
        description: Those units at list price, in USD.
        constraints:
          - {type: not_null}
          - {type: check, expression: "stock_value >= 0"}

unit_tests:
  - name: stock_by_category_leaves_out_deleted_products
    model: stock_by_category
    given:
      - input: ref('dim_products')
        format: csv
        rows: |
          category,unit_price,stock_quantity,stock_level,is_deleted
          garden,2.50,4,low,false
          garden,9.00,0,out_of_stock,false
          garden,1.00,20,normal,false
          office,5.00,0,out_of_stock,true
    expect:
      format: csv
      rows: |
        category,count_products,count_out_of_stock,count_low_stock,stock_quantity,stock_value
        garden,3,1,1,24,30.00
