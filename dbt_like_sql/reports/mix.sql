with sums as (
    select
        property_id,
        room_stay_date as stay_date,
        coalesce(market_segment, 'Unknown') as market_segment,
        coalesce(channel, 'Unknown') as channel,
        coalesce(room_type, 'Unknown') as room_type,
        sum(room_count) as rooms_occupied,
        sum(rooms_sold) as rooms_sold,
        sum(case when room_stay_date_rate_net is null then rooms_sold else 0 end) as rooms_unpriced,
        sum(day_use_count) as day_use_rooms,
        {{ known_sum('room_stay_date_rate_net') }} as room_revenue,
        {{ known_sum('room_stay_date_total_net') }} as total_revenue
    from {{ ref('reports.daily') }}
    where room_count > 0 or day_use_count > 0 or room_stay_date_rate_net <> 0 or room_stay_date_total_net <> 0
    group by 1, 2, 3, 4, 5
)

select sums.*, days.currency
from sums
join {{ ref('reports.daily_performance') }} as days
    on days.property_id = sums.property_id and days.stay_date = sums.stay_date
where days.is_complete
