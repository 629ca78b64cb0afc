with reservations as (
    {{ from_every_system(ref, 'reservations', '
        res_id, res_id_og, property_id, source_system, status, check_in_date, check_out_date, room_id,
        room_type, room_rate_code, rooms_booked, room_pm, share_group, currency, has_postings, is_placeholder
    ') }}
),

nights as (
    {{ from_every_system(ref, 'nights', '
        res_id, room_stay_date, room_id, room_type, room_rate_code, currency, booked_rate_net, forecast_fnb_net,
        forecast_other_net, posted_rate_net, posted_fnb_net, posted_other_net, is_room_charged
    ') }}
),

dates as (
    {{ dates_of('reservations') }}
    union
    select res_id, room_stay_date
    from nights
    where coalesce(posted_rate_net, posted_fnb_net, posted_other_net) is not null
),

placed as (
    select
        dates.res_id,
        dates.room_stay_date,
        stays.res_id_og,
        stays.property_id,
        stays.source_system,
        stays.status,
        stays.share_group,
        stays.has_postings,
        coalesce(stays.rooms_booked, 1) as rooms_booked,
        coalesce(stays.room_pm, false) as room_pm,
        coalesce(nights.room_id, stays.room_id) as room_id,
        coalesce(nights.room_type, stays.room_type) as room_type,
        coalesce(nights.room_rate_code, stays.room_rate_code) as room_rate_code,
        coalesce(nights.currency, stays.currency) as currency_og,
        dates.room_stay_date = stays.check_in_date as room_stay_date_is_check_in_day,
        dates.room_stay_date = stays.check_out_date as room_stay_date_is_check_out_day,
        case
            when stays.is_placeholder then 'outside'
            when dates.room_stay_date not between stays.check_in_date and stays.check_out_date then 'outside'
            when dates.room_stay_date < stays.check_out_date then 'night'
            when stays.check_in_date = stays.check_out_date then 'day_use'
            else 'departure'
        end as part_of_stay,
        nights.booked_rate_net,
        nights.forecast_fnb_net,
        nights.forecast_other_net,
        nights.posted_rate_net,
        nights.posted_fnb_net,
        nights.posted_other_net,
        {{ is_live('stays.status') }} and not coalesce(nights.is_room_charged, false) as is_awaited
    from dates
    join reservations as stays on stays.res_id = dates.res_id
    left join nights on nights.res_id = dates.res_id and nights.room_stay_date = dates.room_stay_date
),

judged as (
    select
        *,
        part_of_stay in ('night', 'day_use') as has_price,
        -- A price on the day of departure is left over from a longer stay, and so are its extras.
        is_awaited and (
            part_of_stay in ('night', 'day_use')
            or (part_of_stay = 'departure' and coalesce(booked_rate_net, 0) = 0)
        ) as has_extras
    from placed
)

select
    res_id,
    room_stay_date,
    res_id_og,
    property_id,
    source_system,
    status,
    part_of_stay,
    room_stay_date_is_check_in_day,
    room_stay_date_is_check_out_day,
    room_id,
    room_type,
    room_rate_code,
    rooms_booked,
    room_pm,
    share_group,
    currency_og,
    has_postings,
    case when has_price then booked_rate_net else 0 end as booked_rate_net,
    case when has_price and is_awaited then booked_rate_net else 0 end as forecast_rate_net,
    case when has_extras then coalesce(forecast_fnb_net, 0) else 0 end as forecast_fnb_net,
    case when has_extras then coalesce(forecast_other_net, 0) else 0 end as forecast_other_net,
    posted_rate_net,
    posted_fnb_net,
    posted_other_net
from judged
