with newest as (
    select *
    from {{ ref('staging.opera_versions') }}
    qualify row_number() over (
        partition by res_id order by coalesce(last_modified_timestamp, synced_timestamp) desc, version desc
    ) = 1
),

-- Where postings are missing or unreadable, a closed night must be unknown rather than nothing posted.
posted as (
    select res_id
    from {{ ref('staging.opera_price_versions') }}
    where is_newest
    group by res_id
    having bool_and(has_postings)
)

select
    newest.*,
    posted.res_id is not null as has_postings,
    false as is_placeholder
from newest
left join posted on posted.res_id = newest.res_id
