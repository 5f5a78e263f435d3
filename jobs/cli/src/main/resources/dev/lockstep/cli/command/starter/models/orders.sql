{{ config(materialized='table', order_by='id') }}

-- Made-up rows, so that the project needs no source.
select
    number + 1 as id,
    toDate('2026-05-01') + number % 7 as day,
    if(number % 10 = 0, 'returned', 'paid') as status,
    5 + number * 37 % 90 as amount
from numbers(1000)
