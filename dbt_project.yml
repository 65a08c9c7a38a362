# The project is named after its macros, which call each other as assay.<macro>.
name: assay
config-version: 2
profile: assay
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true

on-run-start:
  - "{{ assay.land() }}"

on-run-end:
  - "{{ assay.publish(results) }}"

models:
  assay:
    gold:
      +schema: gold
      +materialized: table
      +contract:
        enforced: true
      # Who may read published gold, on an engine that has grants. No other layer is granted.
      +grants: "{{ ({} if target.type == 'duckdb' else {'select': env_var('ASSAY_ANALYSTS', 'analysts').split(',')}) | as_native }}"
      +post-hook:
        - "{{ assay.enforce_contract() }}"
        - "{{ assay.name_latest_version() }}"
