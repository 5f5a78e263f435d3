# The warehouses that the job may write to. Add an output for each; a deployment finds its own by type, host and port.
lockstep:
  outputs:
    clickhouse:
      type: clickhouse
      host: "{{ env_var('CLICKHOUSE_HOST') }}"
      port: "{{ env_var('CLICKHOUSE_PORT') | int }}"
      secure: "{{ env_var('CLICKHOUSE_SECURE', 'False') | as_bool }}"
      user: "{{ env_var('CLICKHOUSE_USER') }}"
      password: "{{ env_var('CLICKHOUSE_PASSWORD') }}"
      threads: 4
      # allowed_schemas: [staging, marts]
