name: bikes
profile: bikes

models:
  bikes:
    staging:
      +materialized: view
    marts:
      +materialized: table
    live:
      +materialized: materialized_view
    reports:
      +materialized: table
      +schema: reports
