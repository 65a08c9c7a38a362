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
    # dbt-spark in a session of this process, with Assay's hooks. Needs Java and dbt-assay[spark].
    spark:
      type: assay_spark
      method: session
      host: localhost
      schema: staging
      threads: 4
      server_side_parameters:
        spark.master: "{{ env_var('ASSAY_SPARK_MASTER', '') or 'local[*]' }}"
        spark.sql.warehouse.dir: "{{ env_var('ASSAY_SPARK_WAREHOUSE', '') }}"
        spark.driver.memory: "{{ env_var('ASSAY_SPARK_MEMORY', '') or '4g' }}"
    # For linters, which connect to a database but must not lock the warehouse.
    lint:
      type: duckdb
      path: ":memory:"
