with prices as (
    select
        res_id,
        property_id,
        business_date as room_stay_date,
        synced_date,
        max(synced_timestamp) as synced_timestamp,
        sum(case when is_forecast and kind = 'room' then net_amount end)
            + sum(case when is_forecast and kind = 'adjustment' then net_amount else 0 end) as forecast,
        sum(case when not is_forecast and kind = 'room' then net_amount end) as charged
    from {{ ref('staging.athenaeum_revenue_lines') }}
    where reason is null and kind in ('room', 'adjustment')
    group by res_id, property_id, business_date, synced_date
),

-- A forecast takes the place of the one before it, whereas charges add up and end all forecasts.
known as (
    select
        *,
        coalesce(sum(charged) over (partition by res_id, room_stay_date order by synced_date), forecast) as booked_rate_net
    from prices
    where coalesce(forecast, charged) is not null
)

select
    res_id,
    property_id,
    room_stay_date,
    booked_rate_net,
    cast(null as text) as currency,
    synced_timestamp,
    synced_date
from known
qualify booked_rate_net is distinct from lag(booked_rate_net) over (partition by res_id, room_stay_date order by synced_date)
