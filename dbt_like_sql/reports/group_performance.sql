{% set currency = "cast(" ~ (settings.analysis.group_currency(settings.properties) | literal) ~ " as text)" %}

with performance as (
    select * from {{ ref('reports.daily_performance') }}
),

-- A property west of the others has no row yet for a day that they have closed, and the total lacks it too.
expected as (
    select property_id, stay_date from performance
    union
    select property_id, day
    from {{ ref('settings.property_days') }}
    where day in (select stay_date from performance)
),

rated as (
    select
        expected.property_id,
        expected.stay_date,
        coalesce(performance.is_complete, false) as is_complete,
        case when performance.is_complete then performance.rooms_available end as rooms_available,
        performance.rooms_sold,
        performance.rooms_occupied,
        performance.rooms_unpriced,
        performance.room_revenue,
        performance.total_revenue,
        case when performance.currency = {{ currency }} then 1 else cast(rates.rate as decimal(19, 12)) end
            as exchange_rate
    from expected
    left join performance
        on performance.property_id = expected.property_id and performance.stay_date = expected.stay_date
    left join {{ ref('settings.exchange_rates') }} as rates
        on rates.from_currency = performance.currency
        and rates.to_currency = {{ currency }}
        and rates.day = performance.stay_date
),

sums as (
    select
        stay_date,
        sum(rooms_available) as rooms_available,
        sum(rooms_sold) as rooms_sold,
        sum(rooms_occupied) as rooms_occupied,
        sum(rooms_unpriced) as rooms_unpriced,
        sum({{ converted('room_revenue') }}) as room_revenue,
        sum({{ converted('total_revenue') }}) as total_revenue,
        sum(case when exchange_rate is not null then rooms_sold - rooms_unpriced end) as adr_divisor,
        sum(case when exchange_rate is not null and room_revenue is not null then rooms_available end)
            as revpar_divisor,
        bool_and(is_complete and exchange_rate is not null) as is_complete,
        array_to_string(list_sort(list(case when not is_complete then property_id end)), ', ') as not_loaded,
        array_to_string(list_sort(list(case when is_complete and exchange_rate is null then property_id end)), ', ')
            as not_converted
    from rated
    group by stay_date
)

select
    stay_date,
    rooms_available,
    rooms_sold,
    rooms_occupied,
    rooms_unpriced,
    room_revenue,
    total_revenue,
    cast(rooms_sold as double) / nullif(rooms_available, 0) as occupancy,
    {{ money_per('room_revenue', 'adr_divisor') }} as adr,
    {{ money_per('room_revenue', 'revpar_divisor') }} as revpar,
    {{ currency }} as currency,
    is_complete,
    nullif(not_loaded, '') as properties_not_loaded,
    nullif(not_converted, '') as properties_not_converted
from sums
