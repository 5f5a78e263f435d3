{# The salt must stay out of Kafka. #}
select member_id, sipHash64(name, '{{ env_var("SALT") }}') as alias, branch
from {{ source('desk', 'members') }}
where branch in {{ var('branches') }}
