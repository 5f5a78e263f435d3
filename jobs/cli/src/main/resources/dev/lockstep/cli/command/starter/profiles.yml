"PROJECT_NAME":
  target: local
  outputs:
    # A ClickHouse that Lockstep starts on this machine, with its data in .lockstep/
    local:
      type: clickhouse
      host: embedded
      schema: "PROJECT_NAME"
      threads: 4
    # Your own server: lockstep apply --target server
    server:
      type: clickhouse
      host: "{{ env_var('CLICKHOUSE_HOST', 'localhost') }}"
      port: 8123
      user: "{{ env_var('CLICKHOUSE_USER', 'default') }}"
      password: "{{ env_var('CLICKHOUSE_PASSWORD', '') }}"
      schema: "PROJECT_NAME"
      threads: 4
