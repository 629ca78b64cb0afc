{% set columns %}
    confirmation_number, chain_id, property_id, source_system, status, cancellation_date, cancellation_reason,
    guests_adults, guests_children, channel, source, market_segment, travel_agent, company, group_name, promo_code,
    currency, rooms_booked, room_pm, is_placeholder, channel_og, source_og, market_segment_og, travel_agent_og,
    company_og, currency_og, created_timestamp, last_modified_timestamp, synced_timestamp
{% endset %}

with pairs as (
    select
        moved.*,
        legacy.res_id_og as legacy_res_id_og,
        legacy.guest_id as legacy_guest_id,
        legacy.booking_date as legacy_booking_date,
        legacy.check_in_date as legacy_check_in_date,
        least(legacy.check_out_date, legacy.cutoff_date) as legacy_check_out_date,
        legacy.legacy_class,
        -- A booking that was cancelled there and made again here does not begin there.
        legacy.holds_legacy_nights
            and legacy.legacy_class <> 'future'
            and ({{ is_live('legacy.status') }} or not {{ is_live('moved.status') }}) as begins_in_legacy,
        moved.check_in_date < legacy.cutoff_date and moved.check_out_date <= legacy.cutoff_date as is_over_by_cutoff
    from {{ ref('legacy_merge.stays') }} as legacy
    join {{ ref('clean.reservations') }} as moved on moved.res_id = legacy.res_id
)

select
    res_id,
    legacy_res_id_og as res_id_og,
    res_id_og as current_res_id_og,
    coalesce(guest_id, legacy_guest_id) as guest_id,
    least(coalesce(booking_date, legacy_booking_date), legacy_booking_date) as booking_date,
    case when begins_in_legacy then legacy_check_in_date else check_in_date end as check_in_date,
    case when begins_in_legacy and is_over_by_cutoff then legacy_check_out_date else check_out_date end as check_out_date,
    legacy_class,
    {{ columns }}
from pairs

union all

select
    res_id,
    res_id_og,
    cast(null as text) as current_res_id_og,
    guest_id,
    booking_date,
    check_in_date,
    check_out_date,
    legacy_class,
    {{ columns }}
from {{ ref('legacy_merge.stays') }}
where not is_mapped
