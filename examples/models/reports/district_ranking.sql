{{ config(order_by='place') }}

select row_number() over (order by share desc, district) as place, district, district_rides as rides
from {{ ref('district_shares') }}
