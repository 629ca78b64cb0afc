{% macro account(kind) -%}
{{ opera_pick("list_filter(attachedProfiles, lambda profile: lower(profile.reservationProfileType) = '" ~ kind ~ "')", opera_text('item.name')) }}
{%- endmacro %}

with versions as (
    select
        *,
        {{ opera_text('coalesce(roomStay.roomId, roomStay.roomNumber)') }} as room_id,
        {{ opera_timestamp('createDateTime', 'timezone') }} as created_at,
        {{ opera_timestamp('lastModifyDateTime', 'timezone') }} as modified_at,
        list_transform(sharedGuests, lambda sharer: sharer.reservationId.id) as sharers_reservations,
        list_transform(sharedGuests, lambda sharer: sharer.profileId.id) as sharers_profiles
    from {{ opera_checked_reservations(source('etl_gp_raw_opera.reservations')) }} as checked
    where problem is null
)

select
    {{ stable_id("'opera'", 'property_id', 'reservation_id') }} as res_id,
    reservation_id as res_id_og,
    version,
    confirmation_number,
    chain_id,
    property_id,
    'opera' as source_system,
    {{ stable_id("'opera'", 'chain_id', 'profile_id') }} as guest_id,
    profile_id as guest_id_og,
    status,
    {{ opera_business_date('createDateTime') }} as booking_date,
    check_in_date,
    check_out_date,
    -- A reinstated booking may still carry its cancellation.
    case when status = 'cancelled' then
        coalesce({{ opera_date('cancellationInfo.date') }}, {{ opera_business_date('lastModifyDateTime') }})
    end as cancellation_date,
    case when status = 'cancelled' then {{ opera_text('cancellationInfo.code') }} end as cancellation_reason,
    {{ opera_count('roomStay.adultCount') }} as guests_adults,
    {{ opera_count('roomStay.childCount') }} as guests_children,
    {{ opera_text('roomStay.bookingChannelCode') }} as channel,
    {{ opera_text('coalesce(roomStay.sourceCode, roomStay.sourceOfBusiness)') }} as source,
    {{ opera_text('roomStay.marketCode') }} as market_segment,
    {{ account('travelagent') }} as travel_agent,
    {{ account('company') }} as company,
    coalesce({{ account('group') }}, {{ opera_text('roomStay.reservationBlock.blockName') }}) as group_name,
    {{ opera_text('roomStay.promotion.promotionCode') }} as promo_code,
    upper({{ opera_text('coalesce(roomStay.rateAmount.currencyCode, roomStay.totalAmount.currencyCode)') }}) as currency,
    room_id,
    {{ opera_text('roomStay.roomType') }} as room_type,
    {{ opera_text('roomStay.ratePlanCode') }} as room_rate_code,
    rooms_booked,
    coalesce({{ opera_flag('roomStay.pseudoRoom') }}, false) as room_pm,
    -- Each sharer lists the others, so with itself added they all have one list. Older releases name only profiles.
    case
        when list_min(sharers_reservations) is not null
            then md5(array_to_string(list_sort(list_append(sharers_reservations, reservation_id)), ','))
        when list_min(sharers_profiles) is not null
            then md5(array_to_string(list_sort(list_append(sharers_profiles, profile_id)), ',') || '|' || coalesce(room_id, ''))
    end as share_group,
    coalesce({{ opera_flag('roomStay.rateSuppressed') }}, false) as is_rate_suppressed,
    {{ opera_amount('revenuesAndBalances.roomRevenue.amount') }} as pms_room_revenue,
    {{ opera_amount('revenuesAndBalances.totalRevenue.amount') }} as pms_total_revenue,
    upper(coalesce(revenuesAndBalances.roomRevenue.currencyCode, revenuesAndBalances.totalRevenue.currencyCode)) as pms_currency,
    {{ opera_moment('createDateTime', 'created_at') }} as created_timestamp,
    {{ opera_moment('lastModifyDateTime', 'modified_at') }} as last_modified_timestamp,
    fetched_at as synced_timestamp,
    cast(fetched_at as date) as synced_date
from versions
