{{ config(materialized='incremental', full_refresh=false, post_hook="{{ compact() }}") }}
select number + 1 as id, '{{ env_var("SALT") }}' as salt from numbers(5) {{ newer('id') }}
