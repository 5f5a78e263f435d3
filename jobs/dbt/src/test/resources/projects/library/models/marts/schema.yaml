models:
  - name: loans
    description: Loans since {{ var('since') }}.
    config:
      contract: {enforced: true}
      on_schema_change: append_new_columns
      post_hook: "select '{{ this.name }}'"
    constraints:
      - {type: check, name: sane_days, expression: days < 1000}
    columns:
      - name: loan_id
        data_type: UInt64
        codec: ZSTD(3)
        constraints: [{type: not_null}]
        data_tests:
          - unique
          - not_null:
              config: {where: days > 0, error_if: "> 10"}
      - name: member_id
        data_type: UInt64
        quote: true
        data_tests:
          - relationships:
              arguments: {to: ref('members'), field: member_id}
      - name: day
        data_type: Date
      - name: days
        data_type: Int32
        data_tests:
          - accepted_values: {values: [7, 14], quote: false, severity: warn}
          - not_null: {name: off_for_now, enabled: false}
    data_tests:
      - test_name: unique
        column_name: "concat(toString(member_id), toString(day))"
  - name: fines
    constraints:
      - {type: check, name: positive, expression: amount >= 0}
