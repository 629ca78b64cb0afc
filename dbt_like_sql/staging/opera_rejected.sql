with reservations as (
    select
        property_id, reservation_id, synced_date, reservationStatus, computedReservationStatus, roomStay
    from {{ source('etl_gp_raw_opera.reservations') }}
    qualify version = max(version) over (partition by property_id, reservation_id)
),

rates as (
    select
        property_id, reservation_id, version, basis, fetched_at, business_date, synced_date, summary, dailySummary,
        true as is_whole,
        true as is_newest
    from {{ source('etl_gp_raw_opera.daily_rates') }}
    qualify version = max(version) over (partition by property_id, reservation_id)
)

select
    'opera' as source_system,
    'etl_gp_raw_opera.reservations' as source_table,
    property_id,
    reservation_id as source_key,
    problem as reason,
    synced_date
from {{ opera_checked_reservations('reservations') }} as checked
where problem is not null

union all

select distinct 'opera', 'etl_gp_raw_opera.daily_rates', property_id, reservation_id, problem, synced_date
from {{ opera_checked_nights('rates') }} as checked
where problem is not null
