library:
  target: dev
  outputs:
    dev: &dev
      type: clickhouse
      driver: http
      host: 127.0.0.1
      port: "{{ env_var('CH_PORT', '8123') | int }}"
      user: lockstep
      password: "{{ env_var('CH_PASSWORD', '') }}"
      schema: library
      threads: 4
      secret_env_vars: [SALT]
    prod:
      <<: *dev
      schema: live
