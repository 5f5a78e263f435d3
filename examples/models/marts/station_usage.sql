{{ config(engine='MergeTree', order_by='station_id') }}

select station_id, name, district, count() as rides, sum(minutes) as ridden_minutes
from {{ ref('stg_rides') }} as r
inner join {{ ref('stg_stations') }} as s using (station_id)
group by station_id, name, district
