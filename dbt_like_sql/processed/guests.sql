with guests as (
    select {{ guest_columns() }} from {{ ref('clean.guests') }}
    union all
    select {{ guest_columns() }} from {{ ref('legacy_merge.guests') }}
)

select guests.*, guests.guest_id as guest_cluster_id
from guests
