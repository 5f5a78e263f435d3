{{ config(
    materialized='incremental',
    incremental_strategy='delete+insert',
    unique_key=['loan_id'],
    order_by=('day', 'loan_id'),
    full_refresh=false,
    sql_header="set join_use_nulls = 1;",
    pre_hook="{% if is_incremental() %}delete from {{ this }} where days < 0{% endif %}",
    post_hook={'sql': 'select 1', 'transaction': true},
) }}
select loan_id, member_id, day, days from {{ ref('recent') }}
{% if is_incremental() -%}
where day >= (select max(day) from {{ this }}) - {{ var('grace_days') }}
{%- else %}
where 1
{% endif %}
