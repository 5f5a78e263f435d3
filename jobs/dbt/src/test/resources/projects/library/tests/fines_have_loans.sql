{{ config(severity='warn') }}
select day from {{ ref('fines') }} where day not in (select day from {{ ref('loans') }})
