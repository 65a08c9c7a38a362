assay:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      # A relative path starts at the project folder, wherever dbt is run from.
      path: "{{ env_var('ASSAY_WAREHOUSE', '') or 'warehouse' }}/build.duckdb"
      threads: 4
      settings:
        TimeZone: UTC
      plugins:
        - module: assay.plugin
    # For linters, which connect to a database but must not lock the warehouse.
    lint:
      type: duckdb
      path: ":memory:"
