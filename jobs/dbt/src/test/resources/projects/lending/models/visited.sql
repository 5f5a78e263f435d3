{{ config(post_hook="{{ count_visit() }}") }}
select 1 as one
