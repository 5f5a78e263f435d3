{{ config(order_by='district', refreshable={'interval': 'EVERY 1 HOUR OFFSET 5 MINUTE'}) }}

select district, district_rides, district_rides / sum(district_rides) over () as share
from {{ ref('district_totals') }}
