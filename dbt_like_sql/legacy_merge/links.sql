select
    reservations.res_id,
    mapping.property_id,
    mapping.res_id_og,
    row_number() over (
        partition by mapping.property_id, mapping.res_id_og
        order by {{ is_live('status') }} desc, check_in_date, length(opera_res_id), opera_res_id
    ) = 1 as holds_legacy_nights
from {{ source('legacy.id_mapping') }} as mapping
join {{ ref('clean.reservations') }} as reservations
    on reservations.property_id = mapping.property_id and reservations.res_id_og = mapping.opera_res_id
