select
    rooms.*,
    case when rooms.is_complimentary then 0 else rooms.room_count end as rooms_sold,
    reservations.res_id_og,
    reservations.confirmation_number,
    reservations.chain_id,
    reservations.guest_id,
    reservations.booking_date,
    reservations.check_in_date,
    reservations.check_out_date,
    reservations.cancellation_date,
    reservations.channel,
    reservations.source,
    reservations.market_segment,
    reservations.travel_agent,
    reservations.company,
    reservations.group_name,
    reservations.promo_code,
    reservations.is_placeholder,
    rooms.room_stay_date_is_stay_night::integer * reservations.guests_adults as adult_nights,
    rooms.room_stay_date_is_stay_night::integer * reservations.guests_children as child_nights
from {{ ref('processed.rooms') }} as rooms
join {{ ref('processed.reservations') }} as reservations on reservations.res_id = rooms.res_id
