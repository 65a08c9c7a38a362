version: 2
sources:
- name: raw
  schema: bronze
  tables:
  - name: f
    config:
      meta:
        contract:
          version: 1.0.0
          owner:
            team: t
            email: t@example.com
          key:
          - id
          format:
            encoding: cp1250
            decimal: ','
    columns:
    - name: id
      data_type: integer
      config:
        meta:
          contract: {}
    - name: name
      data_type: varchar
      config:
        meta:
          contract: {}
    - name: price
      data_type: numeric(9, 3)
      config:
        meta:
          contract: {}
