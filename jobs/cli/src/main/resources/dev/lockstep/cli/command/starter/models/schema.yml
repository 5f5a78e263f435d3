version: 2

models:
  - name: orders
    description: One row for each order. A rebuild that fails these tests is not published.
    columns:
      - name: id
        data_tests: [unique, not_null]
