sources:
  - name: raw
    schema: bikes_raw
    tables:
      - name: rides

models:
  - name: stations
    description: One row for each station at which a ride has started.
    constraints:
      - {type: primary_key, columns: [station_id]}
      - {type: check, expression: rides > 0}
    columns:
      - name: station_id
        constraints: [{type: not_null}]

  - name: rides
    constraints:
      - {type: primary_key, columns: [ride_id]}
      - {type: foreign_key, columns: [station_id], to: ref('stations'), to_columns: [station_id]}
    columns:
      - name: ride_id
        constraints: [{type: not_null}]
