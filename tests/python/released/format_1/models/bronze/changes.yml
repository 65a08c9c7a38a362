version: 2
sources:
- name: raw
  schema: bronze
  tables:
  - name: changes
    config:
      meta:
        contract:
          version: 1.0.0
          owner:
            team: t
            email: t@example.com
          key:
          - id
    columns:
    - name: id
      data_type: integer
      config:
        meta:
          contract: {}
    - name: v
      data_type: varchar
      config:
        meta:
          contract: {}
