version: 2
models:
  - name: data_health
    description: >-
      One row per feed: how recent its data is, and how much of it is waiting in quarantine.
    config:
      contract: {enforced: true}
      meta:
        grain: [feed]
        owner: {team: analytics, email: analytics@example.com}
    constraints:
      - type: check
        expression: rows_unresolved <= rows_quarantined
    columns:
      - name: feed
        data_type: varchar
        description: The feed.
        constraints:
          - {type: not_null}
          - {type: primary_key}
        data_tests: [unique, not_null]
      - name: owner_team
        data_type: varchar
        description: The team that produces it.
        constraints: [{type: not_null}]
      - name: last_delivery_at
        data_type: timestamptz
        description: When its newest accepted or repeated file arrived. Null if none has.
      - name: rows_current
        data_type: bigint
        description: Records in silver.
        constraints:
          - {type: not_null}
          - {type: check, expression: "rows_current >= 0"}
      - name: rows_quarantined
        data_type: bigint
        description: Records that were rejected.
        constraints:
          - {type: not_null}
          - {type: check, expression: "rows_quarantined >= 0"}
      - name: rows_unresolved
        data_type: bigint
        description: Those of them that no later valid version has made good.
        constraints:
          - {type: not_null}
          - {type: check, expression: "rows_unresolved >= 0"}
      - name: quarantined_percent
        data_type: numeric(5, 2)
        description: Unresolved records as a share of all that landed and were not withdrawn.
        constraints:
          - {type: not_null}
          - {type: check, expression: "quarantined_percent between 0 and 100"}
      - name: count_deliveries_waiting
        data_type: bigint
        description: Held or refused files that someone must act on.
        constraints:
          - {type: not_null}
          - {type: check, expression: "count_deliveries_waiting >= 0"}

unit_tests:
  - name: data_health_is_as_of_the_last_file_that_counts
    model: data_health
    given:
      - input: ref('audit_ledger')
        rows:
          - {feed: a, quarantined_percent: 33.333333}
          - {feed: b, quarantined_percent: 0}
      - input: ref('audit_deliveries')
        format: csv
        rows: |
          feed,status,needs_action,ingested_at
          a,accepted,false,2025-03-03 09:00:00Z
          a,repeat,false,2025-03-04 09:00:00Z
          a,held,true,2025-03-05 09:00:00Z
    expect:
      format: csv
      rows: |
        feed,last_delivery_at,quarantined_percent,count_deliveries_waiting
        a,2025-03-04 09:00:00Z,33.33,1
        b,,0.00,0
