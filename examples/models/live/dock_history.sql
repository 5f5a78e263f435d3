{# Adds a row for each station once a day. #}
{{ config(order_by='station_id', refreshable={'interval': 'AFTER 1 DAY', 'append': true}) }}

select today() as day, station_id, docks
from {{ ref('stg_stations') }}
