{{ config(materialized='table') }}

select station_id, count(*) as rides
from {{ source('raw', 'rides') }}
group by station_id
