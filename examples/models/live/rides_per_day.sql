{# Follows every insert into the rides. #}
{{ config(engine='SummingMergeTree', order_by='day') }}

select toDate(started_at) as day, count() as rides
from {{ source('raw', 'rides') }}
group by day
