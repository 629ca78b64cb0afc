with sharers as (
    select
        res_id,
        room_stay_date,
        -- Ids are text, and 9 comes before 10.
        row_number() over (
            partition by property_id, room_stay_date, share_group, part_of_stay
            order by {{ is_live('status') }} desc, length(res_id_og), res_id_og
        ) as place
    from {{ ref('staging.room_days') }}
    where share_group is not null and not room_pm
),

days as (
    select
        rooms.*,
        properties.currency,
        {{ is_live('rooms.status') }} and not rooms.room_pm and rooms.part_of_stay <> 'outside' as is_stay_day,
        case
            when rooms.room_pm or sharers.place > 1 then 0
            when sharers.place = 1 then 1
            else rooms.rooms_booked
        end as rooms_held,
        case
            when coalesce(rooms.currency_og, properties.currency) = properties.currency then 1
            else rates.exchange_rate
        end as exchange_rate,
        case
            when not rooms.has_postings then 'rates'
            when calendar.is_closed or rooms.room_stay_date < properties.start_date then 'postings'
            else 'forecast'
        end as revenue_basis,
        coalesce(calendar.is_loaded, false) as is_loaded
    from {{ ref('staging.room_days') }} as rooms
    join {{ properties() }} as properties on properties.property_id = rooms.property_id
    left join sharers on sharers.res_id = rooms.res_id and sharers.room_stay_date = rooms.room_stay_date
    left join {{ ref('settings.property_days') }} as calendar
        on calendar.property_id = rooms.property_id and calendar.day = rooms.room_stay_date
    left join {{ ref('staging.property_rates') }} as rates
        on rates.property_id = rooms.property_id
        and rates.day = rooms.room_stay_date
        and rates.currency_og = rooms.currency_og
),

earned as (
    select
        *,
        case
            when revenue_basis <> 'postings'
                then coalesce(posted_rate_net + forecast_rate_net, posted_rate_net, forecast_rate_net)
            -- Until a closed day is loaded, nobody knows that nothing was posted for a night.
            when is_loaded or forecast_rate_net = 0 then coalesce(posted_rate_net, 0)
            else posted_rate_net
        end as rate_net,
        {% for kind in ['fnb', 'other'] %}
        coalesce(posted_{{ kind }}_net, 0)
            + case when revenue_basis = 'postings' then 0 else forecast_{{ kind }}_net end as {{ kind }}_net,
        {% endfor %}
        is_stay_day and part_of_stay = 'night' as is_stay_night
    from days
)

select
    res_id,
    room_stay_date,
    property_id,
    source_system,
    status,
    room_id,
    {{ replaced('room_type') }},
    room_rate_code,
    room_pm,
    case when is_stay_night then rooms_held else 0 end as room_count,
    case when is_stay_day and part_of_stay = 'day_use' then rooms_held else 0 end as day_use_count,
    case when part_of_stay = 'night' then rooms_held else 0 end as booked_room_count,
    {{ is_complimentary('property_id', 'room_rate_code') }} as is_complimentary,
    room_stay_date_is_check_in_day,
    room_stay_date_is_check_out_day,
    is_stay_day as room_stay_date_is_stay_day,
    is_stay_night as room_stay_date_is_stay_night,
    currency,
    coalesce(currency_og, currency) as currency_og,
    exchange_rate,
    revenue_basis,
    {{ converted('booked_rate_net') }} as booked_rate_net,
    {{ converted('rate_net') }} as room_stay_date_rate_net,
    {{ converted('fnb_net') }} as room_stay_date_fnb_net,
    {{ converted('other_net') }} as room_stay_date_other_net
from earned
