{{ config(materialized='incremental', unique_key='day', order_by='day') }}

select day, count() as orders, sum(amount) as revenue
from {{ ref('paid_orders') }}
{% if is_incremental() %}
where day >= (select max(day) from {{ this }})
{% endif %}
group by day
