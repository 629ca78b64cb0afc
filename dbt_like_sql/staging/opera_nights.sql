with nights as (
    select
        prices.*,
        reservations.is_rate_suppressed,
        -- dailySummary gives postings and forecasts in the same fields. A forecast counts only within a live stay.
        prices.has_postings and (
            prices.was_closed
            or (
                {{ is_live('reservations.status') }}
                and prices.room_stay_date between reservations.check_in_date and reservations.check_out_date
            )
        ) as counts_as_posted
    from {{ ref('staging.opera_price_versions') }} as prices
    inner join {{ ref('staging.opera_reservations') }} as reservations on reservations.res_id = prices.res_id
    where prices.is_newest
)

select
    res_id,
    property_id,
    room_stay_date,
    room_id,
    room_type,
    room_rate_code,
    currency,
    -- In dailySummary a suppressed rate looks like a free night: both are left out.
    case when not (is_rate_suppressed and booked_rate_net = 0) then booked_rate_net end as booked_rate_net,
    case when not has_postings then fnb_revenue end as forecast_fnb_net,
    case when not has_postings then other_revenue end as forecast_other_net,
    case when counts_as_posted then room_revenue end as posted_rate_net,
    case when counts_as_posted then fnb_revenue end as posted_fnb_net,
    case when counts_as_posted then other_revenue end as posted_other_net,
    counts_as_posted and (was_closed or room_revenue is not null) as is_room_charged
from nights
