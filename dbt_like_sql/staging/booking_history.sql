{% set forever = "cast('2999-01-01 00:00:00' as timestamptz)" %}

with versions as (
    {{ from_every_system(ref, 'versions', 'res_id, property_id, status, check_in_date, check_out_date, rooms_booked,
        room_pm, share_group, last_modified_timestamp, synced_date, synced_timestamp') }}
),

price_versions as (
    {{ from_every_system(ref, 'price_versions', 'res_id, room_stay_date, booked_rate_net, currency, synced_date,
        synced_timestamp') }}
),

-- A version stands until a newer one is fetched. One that was fetched after a newer one never stood.
stays as (
    select
        *,
        coalesce(min(synced_timestamp) over (
            partition by res_id
            order by last_modified_timestamp desc nulls last, synced_date desc, synced_timestamp desc, status
            rows between unbounded preceding and 1 preceding
        ), {{ forever }}) as known_until
    from versions
),

prices as (
    select
        *,
        coalesce(min(synced_timestamp) over (
            partition by res_id, room_stay_date
            order by synced_date desc, synced_timestamp desc, booked_rate_net desc nulls last
            rows between unbounded preceding and 1 preceding
        ), {{ forever }}) as known_until
    from price_versions
),

-- A night's close is fetched within three UTC days. What came later, such as a backfill, is in no position.
live_stays as (
    select
        *,
        greatest(check_in_date, cast(synced_timestamp as date) - 3) as first_night,
        greatest(check_in_date, check_out_date - 1) as last_night
    from stays
    where {{ is_live('status') }} and synced_timestamp < known_until
),

nights as (
    select
        res_id,
        property_id,
        first_night + cast(days_in as integer) as stay_date,
        share_group,
        synced_timestamp as known_from,
        known_until,
        case when room_pm or check_in_date = check_out_date then 0 else coalesce(rooms_booked, 1) end as rooms
    from live_stays
    cross join unnest(generate_series(0, date_diff('day', first_night, last_night))) as series (days_in)
    where first_night <= last_night
),

priced_nights as (
    select
        nights.res_id,
        nights.property_id,
        nights.stay_date,
        nights.share_group,
        greatest(nights.known_from, prices.synced_timestamp) as known_from,
        least(nights.known_until, prices.known_until) as known_until,
        nights.rooms,
        prices.booked_rate_net,
        case
            when coalesce(prices.currency, property.currency) = property.currency then 1
            else rates.exchange_rate
        end as exchange_rate
    from nights
    join prices on prices.res_id = nights.res_id and prices.room_stay_date = nights.stay_date
    join {{ properties() }} as property on property.property_id = nights.property_id
    left join {{ ref('staging.property_rates') }} as rates
        on rates.property_id = nights.property_id and rates.day = nights.stay_date and rates.currency_og = prices.currency
)

select
    res_id, property_id, stay_date, share_group, known_from, nullif(known_until, {{ forever }}) as known_until,
    rooms, 0 as rooms_priced, 0 as room_revenue
from nights
where rooms > 0

union all

select
    res_id, property_id, stay_date, share_group, known_from, nullif(known_until, {{ forever }}),
    0, rooms, {{ converted('booked_rate_net') }}
from priced_nights
where known_from < known_until and {{ converted('booked_rate_net') }} is not null
