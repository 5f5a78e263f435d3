select id as ride_id, station_id, started_at, seconds / 60 as minutes
from {{ source('raw', 'rides') }}
