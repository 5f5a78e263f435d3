select id as station_id, name, initcap(district) as district, docks
from {{ source('raw', 'stations') }}
