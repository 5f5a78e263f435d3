{{ config(alias='Fines', tags='money', on_schema_change='fail') }}
-- One row per day.
with per_day as (select day, count() as loans from {{ ref('late') }} group by day)
select day, loans * {{ var('fine', 0.5) }} as amount, '{{ target.name }}' as target
from per_day cross join {{ ref('branches') }}
