version: 2
seeds:
  - name: countries
    description: One row per country that the shop sells to. A customer elsewhere is quarantined.
    config:
      schema: staging
      column_types: {country_code: varchar, country_name: varchar}
    columns:
      - name: country_code
        description: ISO 3166-1 alpha-2.
        data_tests: [unique, not_null]
      - name: country_name
        description: The name in English.

  - name: stock_levels
    description: One row per stock level, with the least quantity that reaches it.
    config:
      schema: staging
      column_types: {stock_level: varchar, min_quantity: integer}
    columns:
      - name: stock_level
        description: The level's name.
      - name: min_quantity
        description: The threshold, in units.
        data_tests: [unique, not_null]
