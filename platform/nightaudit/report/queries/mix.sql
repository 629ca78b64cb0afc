with days as (
    select
        property_id,
        stay_date as day,
        case
            when market_segment is not null then 'market_segment'
            when channel is not null then 'channel'
            else 'room_type'
        end as dimension,
        coalesce(market_segment, channel, room_type) as name,
        sum(rooms_sold) as sold,
        sum(rooms_unpriced) as unpriced,
        sum(room_revenue) as revenue
    from reports.mix
    where stay_date between $first and $last
    group by property_id, stay_date, grouping sets (market_segment, channel, room_type)
),

ranked as (
    select
        scope, period, dimension, name,
        sum(sold) as sold,
        sum(revenue * rate) as revenue,
        sum(sold - unpriced) filter (rate is not null) as priced,
        least($rows, row_number() over (partition by scope, period, dimension order by sum(sold) desc, name)) as place
    from days
    join weights using (property_id, day)
    join period_days using (day)
    group by scope, period, dimension, name
    having sum(sold) > 0 or sum(days.revenue) <> 0
)

select
    scope, period, dimension,
    if(count(*) = 1, min(name), count(*) || ' others') as name,
    sum(sold)::bigint as sold,
    sum(sold) / nullif(sum(sum(sold)) over (partition by scope, period, dimension), 0) as share,
    sum(revenue) as revenue,
    sum(revenue) / nullif(sum(priced), 0) as adr
from ranked
group by scope, period, dimension, place
order by place
