select
    versions.res_id,
    versions.property_id,
    versions.status,
    versions.check_in_date,
    versions.check_out_date,
    coalesce(versions.rooms_booked, 1) as rooms_booked,
    newest.room_pm,
    versions.share_group,
    newest.currency,
    versions.last_modified_timestamp,
    versions.synced_timestamp,
    versions.synced_date
from {{ ref('staging.athenaeum_booking_lines') }} as versions
join {{ ref('staging.athenaeum_reservations') }} as newest on newest.res_id = versions.res_id
where versions.reason is null
qualify row_number() over (
    partition by versions.res_id, versions.synced_date
    order by versions.last_modified_timestamp desc, {{ athenaeum_finality('versions.status') }}, versions.file_line desc
) = 1
