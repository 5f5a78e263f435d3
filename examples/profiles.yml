bikes:
  target: local
  outputs:
    local:
      type: clickhouse
      host: embedded
      schema: bikes
      threads: 4
    server:
      type: clickhouse
      host: "{{ env_var('CLICKHOUSE_HOST', 'localhost') }}"
      port: 8123
      user: "{{ env_var('CLICKHOUSE_USER', 'default') }}"
      password: "{{ env_var('CLICKHOUSE_PASSWORD', '') }}"
      schema: bikes
      threads: 4
