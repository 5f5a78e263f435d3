name: library
profile: library
vars:
  grace_days: 3
  since: 2026-01-01
  library:
    grace_days: 7
    branches: [north, south]
on-run-start: "create database if not exists {{ target.schema }}_audit"
on-run-end:
  - "select count() from {{ ref('loans') }}"
data_tests:
  library:
    staging:
      +severity: warn
seeds:
  +schema: seeds
models:
  +tags: all
  +incremental_strategy: append
  library:
    +persist_docs: {relation: true}
    +grants: {select: [reader]}
    marts:
      materialized: table
      +schema: marts
      +tags: [mart]
      +post-hook: "optimize table {{ this }}"
      +settings: {index_granularity: 4096}
      daily:
        +grants: {+select: [analyst]}
        +settings: {allow_nullable_key: 1}
    live:
      +materialized: materialized_view
      retired:
        +enabled: false
