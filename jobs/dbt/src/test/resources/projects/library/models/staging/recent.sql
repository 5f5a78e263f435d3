{{ config(materialized='ephemeral') }}
select * from {{ source('desk', 'loans') }} where day >= '{{ var("since") }}'
