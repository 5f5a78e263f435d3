{{ config(materialized='incremental', unique_key='ride_id', databricks_tags={'team': 'operations'}) }}

select id as ride_id, station_id, seconds
from {{ source('raw', 'rides') }}
{% if is_incremental() %}
where id > (select max(ride_id) from {{ this }})
{% endif %}
