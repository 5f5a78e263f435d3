{{ config(materialized='incremental') }}
select number as id from numbers(200)
{% if is_incremental() %}where id > {{ watermark('id') }}{% endif %}
