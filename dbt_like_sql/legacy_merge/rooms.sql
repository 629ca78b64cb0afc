with stays as (
    select
        res_id, res_id_og, property_id, status, check_in_date, check_out_date, cutoff_date, legacy_class,
        rooms_booked, room_pm, currency, currency_og
    from {{ ref('legacy_merge.stays') }}
    where holds_legacy_nights
),

-- An export may lack a row for the day of departure, so one night in a pseudo room marks the whole stay.
in_pseudo_rooms as (
    select distinct property_id, res_id_og from {{ source('legacy.rooms') }} where room_pm
),

dates as (
    {{ dates_of('stays') }}
    union all
    select stays.res_id, exported.room_stay_date
    from {{ source('legacy.rooms') }} as exported
    join stays on stays.property_id = exported.property_id and stays.res_id_og = exported.res_id_og
    where exported.room_stay_date not between stays.check_in_date and stays.check_out_date
),

placed as (
    select
        dates.res_id,
        dates.room_stay_date,
        stays.res_id_og,
        stays.property_id,
        stays.status,
        stays.currency,
        stays.rooms_booked,
        exported.room_id,
        exported.room_type,
        exported.room_rate_code,
        exported.room_count,
        exported.booked_rate_net,
        exported.room_stay_date_rate_net as rate_net,
        exported.room_stay_date_fnb_net as fnb_net,
        exported.room_stay_date_other_net as other_net,
        coalesce(exported.currency, stays.currency_og) as currency_og,
        coalesce(exported.room_pm, stays.room_pm or in_pseudo_rooms.res_id_og is not null) as room_pm,
        {{ is_live('stays.status') }} as is_live,
        dates.room_stay_date = stays.check_in_date as is_first,
        dates.room_stay_date = stays.check_out_date as is_last,
        dates.room_stay_date >= stays.check_in_date and dates.room_stay_date < stays.check_out_date as is_night,
        dates.room_stay_date < stays.cutoff_date or (
            dates.room_stay_date = stays.cutoff_date
            and stays.check_out_date = stays.cutoff_date
            and stays.legacy_class = 'legacy'
        ) as is_of_record
    from dates
    join stays on stays.res_id = dates.res_id
    left join {{ source('legacy.rooms') }} as exported
        on exported.property_id = stays.property_id
        and exported.res_id_og = stays.res_id_og
        and exported.room_stay_date = dates.room_stay_date
    left join in_pseudo_rooms
        on in_pseudo_rooms.property_id = stays.property_id and in_pseudo_rooms.res_id_og = stays.res_id_og
),

priced as (
    select
        placed.*,
        is_night or (is_first and is_last) as has_price,
        is_live and not room_pm and (is_night or is_last) as is_stay_day,
        -- On a live night, 0 rooms is a sharer. Anywhere else it only says that nobody slept there.
        case
            when room_pm then 0
            when is_live and is_night then coalesce(room_count, rooms_booked)
            else coalesce(nullif(room_count, 0), rooms_booked)
        end as rooms_held,
        case when placed.currency_og = placed.currency then 1 else rates.exchange_rate end as exchange_rate
    from placed
    left join {{ ref('legacy_merge.rates') }} as rates
        on rates.property_id = placed.property_id
        and rates.day = placed.room_stay_date
        and rates.currency_og = placed.currency_og
)

select
    res_id,
    res_id_og,
    room_stay_date,
    property_id,
    'legacy' as source_system,
    status,
    room_id,
    {{ replaced('room_type') }},
    room_rate_code,
    room_pm,
    case when is_live and is_night then rooms_held else 0 end as room_count,
    case when is_live and is_first and is_last then rooms_held else 0 end as day_use_count,
    case when is_night then rooms_held else 0 end as booked_room_count,
    {{ is_complimentary('property_id', 'room_rate_code') }} as is_complimentary,
    is_of_record,
    is_first as room_stay_date_is_check_in_day,
    is_last as room_stay_date_is_check_out_day,
    is_stay_day as room_stay_date_is_stay_day,
    is_stay_day and is_night as room_stay_date_is_stay_night,
    currency,
    currency_og,
    exchange_rate,
    'legacy' as revenue_basis,
    case when has_price then {{ converted('coalesce(booked_rate_net, rate_net)') }} else 0 end as booked_rate_net,
    case
        when not is_live or (rate_net is null and not has_price) then 0
        else {{ converted('rate_net') }}
    end as room_stay_date_rate_net,
    case when is_live then {{ converted('coalesce(fnb_net, 0)') }} else 0 end as room_stay_date_fnb_net,
    case when is_live then {{ converted('coalesce(other_net, 0)') }} else 0 end as room_stay_date_other_net
from priced
