models:
  - name: station_usage
    description: One row for each station at which a ride has started.
    columns:
      - name: station_id
        data_tests: [unique, not_null]
