sources:
  - name: raw
    schema: bikes_raw
    tables:
      - name: stations
      - name: rides
