with loads as (
    select loads.property_id, loads.day, max(loads.loaded_at) as observed_at
    from {{ source('audit.loaded_days') }} as loads
    join {{ ref('settings.property_days') }} as days on days.property_id = loads.property_id and days.day = loads.day
    where days.is_loaded
    group by loads.property_id, loads.day
),

closes as (
    select loads.*, shifts.days > 0 as is_last_year, loads.day + shifts.days as as_of_date
    from loads
    join {{ properties() }} as property on property.property_id = loads.property_id
    cross join {{ this_year_and_next() }} as shifts
    where {{ last_closed_day('loads.observed_at', 'property') }} <= loads.day
)

-- A step of four weeks skips no month.
select distinct
    property_id,
    day,
    {{ month_of('as_of_date + least(28 * cast(step as integer), ' ~ pace_reach() ~ ')') }} as stay_month,
    as_of_date,
    is_last_year,
    observed_at
from closes
cross join unnest(generate_series(0, 15)) as steps (step)
