models:
  - name: renewals
    columns:
      - name: id
        data_tests: [unique, positive]
