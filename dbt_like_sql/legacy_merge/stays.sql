with classified as (
    select
        stays.*,
        properties.chain_id,
        properties.cutoff_date,
        properties.currency as property_currency,
        links.res_id as linked_res_id,
        links.holds_legacy_nights,
        case
            when stays.check_in_date >= properties.cutoff_date then 'future'
            when stays.check_out_date > properties.cutoff_date then 'overlap'
            else 'legacy'
        end as legacy_class
    from {{ source('legacy.reservations') }} as stays
    join {{ properties() }} as properties on properties.property_id = stays.property_id
    left join {{ ref('legacy_merge.links') }} as links
        on links.property_id = stays.property_id and links.res_id_og = stays.res_id_og
    where properties.cutoff_date is not null
)

select
    coalesce(linked_res_id, {{ stable_id("'legacy'", 'property_id', 'res_id_og') }}) as res_id,
    res_id_og,
    confirmation_number,
    chain_id,
    property_id,
    'legacy' as source_system,
    case when guest_id_og is not null then {{ legacy_guest_id('guest_id_og') }} end as guest_id,
    case
        when linked_res_id is null and legacy_class = 'future' and {{ is_live('status') }} then 'superseded'
        else status
    end as status,
    booking_date,
    check_in_date,
    check_out_date,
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
    property_currency as currency,
    coalesce(currency, property_currency) as currency_og,
    coalesce(rooms_booked, 1) as rooms_booked,
    coalesce(room_pm, false) as room_pm,
    false as is_placeholder,
    created_timestamp,
    last_modified_timestamp,
    cast(null as timestamptz) as synced_timestamp,
    cutoff_date,
    legacy_class,
    linked_res_id is not null as is_mapped,
    coalesce(holds_legacy_nights, true) as holds_legacy_nights
from classified
