{{- config(materialized='ephemeral', alias='overdue') -}}
select * from {{ ref('recent') }} where days > {{ var('grace_days') }}
