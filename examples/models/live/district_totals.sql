{{ config(order_by='district', refreshable={'interval': 'EVERY 1 HOUR'}) }}

select district, sum(rides) as district_rides, sum(ridden_minutes) as district_minutes
from {{ ref('station_usage') }}
group by district
