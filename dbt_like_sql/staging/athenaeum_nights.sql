with lines as (
    select *, {{ athenaeum_position() }} as line_position
    from {{ ref('staging.athenaeum_revenue_lines') }}
    where reason is null
    -- Of a night's forecasts of one kind, only those in the last file to give any still hold.
    qualify not is_forecast or synced_date = max(synced_date) over (partition by res_id, business_date, kind, is_forecast)
)

select
    res_id,
    property_id,
    business_date as room_stay_date,
    {% for column in ['room_id', 'room_type', 'room_rate_code'] %}
    {{ athenaeum_latest("case when kind = 'room' then " ~ column ~ " end", 'line_position') }} as {{ column }},
    {% endfor %}
    cast(null as text) as currency,
    coalesce(
        sum(case when is_forecast and kind = 'room' then net_amount end)
            + sum(case when is_forecast and kind = 'adjustment' then net_amount else 0 end),
        sum(case when not is_forecast and kind = 'room' then net_amount end)
    ) as booked_rate_net,
    sum(case when not is_forecast and kind in ('room', 'adjustment') then net_amount end) as posted_rate_net,
    {% for kind in ['fnb', 'other'] %}
    sum(case when is_forecast and kind = '{{ kind }}' then net_amount end) as forecast_{{ kind }}_net,
    sum(case when not is_forecast and kind = '{{ kind }}' then net_amount end) as posted_{{ kind }}_net,
    {% endfor %}
    bool_or(not is_forecast and kind = 'room') as is_room_charged
from lines
group by res_id, property_id, business_date
