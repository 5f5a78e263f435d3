{{ config(materialized='view') }}

select id, day, amount
from {{ ref('orders') }}
where status = 'paid'
