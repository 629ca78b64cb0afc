with reservations as (
    {{ from_every_system(ref, 'reservations', '
        res_id, res_id_og, confirmation_number, chain_id, property_id, source_system, guest_id, status,
        booking_date, check_in_date, check_out_date, cancellation_date, cancellation_reason, guests_adults,
        guests_children, channel, source, market_segment, travel_agent, company, group_name, promo_code,
        currency, created_timestamp, last_modified_timestamp, synced_timestamp, rooms_booked, room_pm,
        is_placeholder
    ') }}
)

select
    res_id,
    res_id_og,
    confirmation_number,
    reservations.chain_id,
    reservations.property_id,
    reservations.source_system,
    guest_id,
    status,
    booking_date,
    check_in_date,
    check_out_date,
    -- A reinstated booking can still carry its old cancellation.
    case when not {{ is_live('status') }} then cancellation_date end as cancellation_date,
    case when not {{ is_live('status') }} then cancellation_reason end as cancellation_reason,
    guests_adults,
    guests_children,
    {{ replaced('channel') }},
    {{ replaced('source') }},
    {{ replaced('market_segment') }},
    {{ replaced('travel_agent') }},
    {{ replaced('company') }},
    group_name,
    promo_code,
    properties.currency,
    coalesce(reservations.currency, properties.currency) as currency_og,
    coalesce(rooms_booked, 1) as rooms_booked,
    coalesce(room_pm, false) as room_pm,
    coalesce(is_placeholder, false) as is_placeholder,
    created_timestamp,
    last_modified_timestamp,
    synced_timestamp
from reservations
join {{ properties() }} as properties on properties.property_id = reservations.property_id
