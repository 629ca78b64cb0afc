with guests as (
    select {{ guest_columns() }} from {{ ref('clean.guests') }}
    union all
    select {{ guest_columns() }} from {{ ref('legacy_merge.guests') }}
)

select guests.*, coalesce(clusters.guest_cluster_id, guests.guest_id) as guest_cluster_id
from guests
left join {{ ref('identity.guest_clusters') }} as clusters on clusters.guest_id = guests.guest_id
