-- There are no rates for days to come, so both years are converted at the rate of the report's last day.
with books as (
    select
        scope, rate, pace.*,
        rooms_on_the_books is not null and rooms_same_time_last_year is not null as is_compared
    from reports.pace as pace
    join weights on weights.property_id = pace.property_id and weights.day = pace.as_of_date
    where as_of_date = $last and stay_date > $last and stay_date < $until
)

select
    scope, stay_month, stay_date,
    sum(rooms_on_the_books)::bigint as rooms,
    sum(rooms_same_time_last_year)::bigint as rooms_last_year,
    sum(rooms_unpriced)::bigint as unpriced,
    sum(room_revenue_on_the_books * rate) as revenue,
    revenue / nullif(sum(rooms_on_the_books - rooms_unpriced) filter (rate is not null), 0) as adr,
    sum(rooms_pickup_1d)::bigint as pickup_1d,
    sum(rooms_pickup_7d)::bigint as pickup_7d,
    sum(rooms_pickup_30d)::bigint as pickup_30d,
    sum(rooms_on_the_books) filter (is_compared)::bigint as rooms_now,
    sum(rooms_same_time_last_year) filter (is_compared)::bigint as rooms_before,
    sum(room_revenue_on_the_books * rate) filter (is_compared) as revenue_now,
    sum(room_revenue_same_time_last_year * rate) filter (is_compared) as revenue_before,
    count(*) filter (is_compared) between 1 and count(rooms_on_the_books) - 1 as is_partly_compared,
    bool_or(is_reconstructed) as is_reconstructed,
    list(distinct property_id) as properties,
    list(distinct property_id) filter (rooms_on_the_books is null) as not_loaded,
    list(distinct property_id) filter (rate is null) as not_converted
from books
group by grouping sets ((scope), (scope, stay_month), (scope, stay_month, stay_date))
order by stay_month nulls last, stay_date
