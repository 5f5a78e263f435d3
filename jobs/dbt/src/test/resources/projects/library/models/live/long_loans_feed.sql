{{ materialization_target_table(ref('long_loans')) }}
select loan_id from {{ source('desk', 'loans') }} where days > {{ env_var('LONG_DAYS', '30') | int }}
