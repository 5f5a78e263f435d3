sources:
  - name: desk
    database: library_raw
    tags: [raw]
    tables:
      - name: loans
      - name: members
        identifier: member_cards
models:
  - name: members
    description: >
      One row per member's card; it's "personal".
    columns:
      - name: member_id
        tests: [unique]
