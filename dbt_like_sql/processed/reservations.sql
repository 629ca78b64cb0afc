{% set columns %}
    res_id_og, confirmation_number, chain_id, property_id, source_system, guest_id, status, booking_date,
    check_in_date, check_out_date, cancellation_date, cancellation_reason, guests_adults, guests_children, channel,
    source, market_segment, travel_agent, company, group_name, promo_code, currency, rooms_booked, room_pm,
    is_placeholder, channel_og, source_og, market_segment_og, travel_agent_og, company_og, currency_og,
    created_timestamp, last_modified_timestamp, synced_timestamp
{% endset %}

with reservations as (
    select res_id, {{ columns }}, current_res_id_og, legacy_class
    from {{ ref('legacy_merge.reservations') }}

    union all

    select res_id, {{ columns }}, res_id_og as current_res_id_og, cast(null as text) as legacy_class
    from {{ ref('clean.reservations') }} as unmerged
    anti join (select res_id from {{ ref('legacy_merge.reservations') }}) as merged on merged.res_id = unmerged.res_id
),

totals as (
    select
        res_id,
        count(*) filter (where room_stay_date_is_stay_night) as stay_nights,
        count(*) filter (where room_stay_date_is_stay_night and room_stay_date_rate_net is null) as unpriced_nights,
        sum(room_count) as room_nights,
        {{ known_sum('room_stay_date_rate_net') }} as total_room_rate_net,
        {{ known_sum('room_stay_date_fnb_net') }} as total_room_fnb_net,
        {{ known_sum('room_stay_date_other_net') }} as total_room_other_net,
        {{ known_sum('room_stay_date_total_net') }} as total_net
    from {{ ref('processed.rooms') }}
    group by res_id
)

select
    reservations.res_id,
    {{ columns }},
    current_res_id_og,
    legacy_class,
    stay_nights,
    room_nights,
    unpriced_nights,
    date_diff('day', booking_date, check_in_date) as booking_window,
    date_diff('day', cancellation_date, check_in_date) as cancellation_window,
    total_room_rate_net,
    total_room_fnb_net,
    total_room_other_net,
    total_net
from reservations
left join totals on totals.res_id = reservations.res_id
