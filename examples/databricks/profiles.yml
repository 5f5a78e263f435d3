lakehouse:
  target: local
  outputs:
    local:
      type: databricks
      host: embedded
      catalog: main
      schema: bikes
      threads: 8
    workspace:
      type: databricks
      host: "{{ env_var('DATABRICKS_HOST') }}"
      http_path: "{{ env_var('DATABRICKS_HTTP_PATH') }}"
      token: "{{ env_var('DATABRICKS_TOKEN') }}"
      catalog: main
      schema: bikes
      threads: 8
