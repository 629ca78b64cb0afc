with stay_dates as (
    select
        coalesce(performance.property_id, days.property_id) as property_id,
        coalesce(performance.stay_date, days.day) as stay_date,
        coalesce(performance.is_complete, not days.is_closed) as is_known,
        performance.is_complete
    from {{ ref('reports.daily_performance') }} as performance
    full join {{ ref('settings.property_days') }} as days
        on days.property_id = performance.property_id and days.day = performance.stay_date
),

loaded as (
    select property_id, max(stay_date) as last_day from stay_dates where is_complete group by property_id
)

select
    stay_dates.property_id,
    stay_dates.stay_date,
    {{ month_of('stay_dates.stay_date') }} as stay_month,
    greatest(date_diff('day', loaded.last_day, stay_dates.stay_date), 0) as days_ahead,
    stay_dates.is_known,
    coalesce(year_before.is_known, false) as is_known_last_year
from stay_dates
join loaded on loaded.property_id = stay_dates.property_id
left join stay_dates as year_before
    on year_before.property_id = stay_dates.property_id
    and year_before.stay_date = stay_dates.stay_date - {{ same_time_last_year() }}
where stay_dates.stay_date <= loaded.last_day + 365
