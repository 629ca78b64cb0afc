{% set from_folio = ['channel', 'source', 'room_id', 'room_type', 'room_rate_code'] %}
{% set contact = ['email', 'phone_number', 'nationality', 'vip_level', 'address_line', 'address_city',
                  'address_state', 'address_postal_code', 'address_country'] %}
with versions as (
    select
        *,
        row_number() over (
            partition by res_id
            order by
                last_modified_timestamp desc,
                synced_date desc,
                {{ athenaeum_finality('status') }},
                file_line desc
        ) as age
    from {{ ref('staging.athenaeum_booking_lines') }}
    where reason is null
),

-- The file has no cancellation date, and a cancelled booking can be edited again: take the change that cancelled it.
bookings as (
    select
        *,
        min(case when age < coalesce(age_when_last_open, age + 1) then updated_date end)
            over (partition by res_id) as cancellation_date
    from (
        select *, min(case when status <> 'cancelled' then age end) over (partition by res_id) as age_when_last_open
        from versions
    ) as dated
    qualify age = 1
),

lines as (
    select *, {{ athenaeum_position() }} as line_position
    from {{ ref('staging.athenaeum_revenue_lines') }}
    where reason is null
),

folios as (
    select
        res_id,
        {% for column in ['res_id_og', 'confirmation_number', 'chain_id', 'property_id', 'synced_timestamp', 'synced_date'] %}
        max({{ column }}) as {{ column }},
        {% endfor %}
        {% for column in from_folio + ['profile_id'] %}
        {{ athenaeum_latest(column, 'line_position') }} as {{ column }},
        {% endfor %}
        min(case when not is_forecast then business_date end) as first_posted_on
    from lines
    group by res_id
),

-- Names are only in the revenue file, where a folio may also hold other people's charges.
guest_names as (
    select
        lines.res_id,
        {{ athenaeum_latest('first_name', 'line_position', 'first_name, last_name') }} as first_name,
        {{ athenaeum_latest('last_name', 'line_position', 'first_name, last_name') }} as last_name
    from lines
    join folios on folios.res_id = lines.res_id
    left join bookings on bookings.res_id = lines.res_id
    where coalesce(lines.profile_id = coalesce(bookings.profile_id, folios.profile_id), true)
    group by lines.res_id
),

joined as (
    select
        {% for column in ['res_id', 'res_id_og', 'chain_id', 'property_id', 'synced_timestamp', 'synced_date'] %}
        coalesce(bookings.{{ column }}, folios.{{ column }}) as {{ column }},
        {% endfor %}
        coalesce(bookings.res_id_og, folios.confirmation_number) as confirmation_number,
        case
            when bookings.res_id is not null then coalesce(
                bookings.profile_id, folios.profile_id, bookings.property_id || '-' || bookings.res_id_og
            )
            when folios.confirmation_number is not null then folios.profile_id
        end as guest_id_og,
        coalesce(bookings.status, 'checked_out') as status,
        coalesce(bookings.check_in_date, folios.first_posted_on) as check_in_date,
        coalesce(bookings.check_out_date, folios.first_posted_on) as check_out_date,
        {% for column in ['booking_date', 'cancellation_date', 'guests_adults', 'guests_children', 'market_segment',
                          'travel_agent', 'company', 'group_name', 'share_group', 'created_timestamp',
                          'last_modified_timestamp'] + contact %}
        bookings.{{ column }},
        {% endfor %}
        folios.channel,
        folios.source,
        folios.room_id,
        folios.room_rate_code,
        coalesce(bookings.room_type, folios.room_type) as room_type,
        case when bookings.res_id is null then 0 else coalesce(bookings.rooms_booked, 1) end as rooms_booked,
        bookings.res_id is null as is_placeholder
    from bookings
    full join folios on folios.res_id = bookings.res_id
    where bookings.res_id is not null or folios.first_posted_on is not null
)

select
    joined.*,
    {{ stable_id("'athenaeum'", 'joined.chain_id', 'joined.guest_id_og') }} as guest_id,
    case when joined.guest_id_og is not null then guest_names.first_name end as first_name,
    case when joined.guest_id_og is not null then guest_names.last_name end as last_name,
    coalesce(joined.room_type in ({{ settings.athenaeum.pseudo_room_types | literal }}), false) as room_pm,
    'athenaeum' as source_system,
    true as has_postings,
    cast(null as text) as cancellation_reason,
    cast(null as text) as promo_code,
    cast(null as text) as currency
from joined
left join guest_names on guest_names.res_id = joined.res_id
