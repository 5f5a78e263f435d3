{{ config(materialized='table', post_hook="{{ compact() }}") }}
select {% for name in ['a', 'b'] %}count() as {{ name }}{{ ', ' if not loop.last }}{% endfor %} from {{ ref('renewals') }}
