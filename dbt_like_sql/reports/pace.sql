{#- Four running totals are kept side by side, and each row takes the observed one where its day was observed. -#}
{% set series = {
    'reconstructed': 'not is_last_year and fetched_at is null',
    'observed': 'not is_last_year and fetched_at is not null',
    'reconstructed_last_year': 'is_last_year and fetched_at is null',
    'observed_last_year': 'is_last_year and fetched_at is not null',
} %}
{% set years = {'': 0, '_last_year': same_time_last_year()} %}
{% macro measures(name) %}rooms room_revenue {{ 'rooms_unpriced' if 'last_year' not in name }}{% endmacro %}
{% macro type_of(measure) %}{{ 'decimal(18, 4)' if measure == 'room_revenue' else 'integer' }}{% endmacro %}

with closes as (
    select * from {{ ref('staging.pace_closes') }}
),

-- The first sync after a night audit stands for that close. What is fetched later counts towards the next.
dated as (
    select
        changes.*,
        least(
            changes.days_before - case when changes.fetched_at > closes.observed_at then 1 else 0 end,
            {{ pace_reach() }}
        ) as counts_from
    from {{ ref('staging.pace_changes') }} as changes
    left join closes
        on closes.property_id = changes.property_id
        and closes.stay_month = changes.stay_month
        and closes.as_of_date = changes.stay_date - changes.days_before
        and closes.is_last_year = changes.is_last_year
),

changes as (
    select
        property_id,
        stay_date,
        counts_from as days_before
        {% for name, condition in series.items() %}{% for measure in measures(name).split() %}
        , cast(sum(case when {{ condition }} then {{ measure }} end) as {{ type_of(measure) }}) as {{ name }}_{{ measure }}
        {% endfor %}{% endfor %}
    from dated
    group by property_id, stay_date, counts_from
),

days as (
    select stay_dates.*, cast(days_before as integer) as days_before
    from {{ ref('staging.pace_days') }} as stay_dates
    cross join unnest(generate_series(days_ahead, {{ pace_reach() }})) as series (days_before)
),

-- Nights before a cutoff belong to the legacy system, of which there are no versions.
grid as (
    select
        days.*
        {% for year, days_back in years.items() %}
        , close{{ year }}.day is not null
            and coalesce(days.stay_date - {{ days_back }} >= property.cutoff_date, true) as is_observed{{ year }}
        {% endfor %}
    from days
    join {{ properties() }} as property on property.property_id = days.property_id
    {% for year in years %}
    left join closes as close{{ year }}
        on close{{ year }}.property_id = days.property_id
        and close{{ year }}.stay_month = days.stay_month
        and close{{ year }}.as_of_date = days.stay_date - days.days_before
        and {{ '' if year else 'not' }} close{{ year }}.is_last_year
    {% endfor %}
),

positions as (
    select
        grid.property_id,
        grid.stay_date,
        grid.days_before,
        grid.is_observed
        {% for year in years %}{% for measure in measures(year).split() %}
        , cast(case
            when is_observed{{ year }} then coalesce(sum(observed{{ year }}_{{ measure }}) over so_far, 0)
            when is_known{{ year }} then coalesce(sum(reconstructed{{ year }}_{{ measure }}) over so_far, 0)
        end as {{ type_of(measure) }}) as {{ measure }}{{ year }}
        {% endfor %}{% endfor %}
    from grid
    left join changes
        on changes.property_id = grid.property_id
        and changes.stay_date = grid.stay_date
        and changes.days_before = grid.days_before
    window so_far as (partition by grid.property_id, grid.stay_date order by grid.days_before desc rows unbounded preceding)
),

pickups as (
    select
        *
        {% for measure in ['rooms', 'room_revenue'] %}{% for days in [1, 7, 30] %}
        , {{ measure }} - lag({{ measure }}, {{ days }}) over by_day as {{ measure }}_pickup_{{ days }}d
        {% endfor %}{% endfor %}
    from positions
    window by_day as (partition by property_id, stay_date order by days_before desc)
)

select
    pickups.property_id,
    stay_date - days_before as as_of_date,
    stay_date,
    {{ month_of('stay_date') }} as stay_month,
    days_before,
    rooms as rooms_on_the_books,
    room_revenue as room_revenue_on_the_books,
    rooms_unpriced,
    rooms_pickup_1d,
    rooms_pickup_7d,
    rooms_pickup_30d,
    room_revenue_pickup_1d,
    room_revenue_pickup_7d,
    room_revenue_pickup_30d,
    rooms_last_year as rooms_same_time_last_year,
    room_revenue_last_year as room_revenue_same_time_last_year,
    property.currency,
    not is_observed as is_reconstructed
from pickups
join {{ properties() }} as property on property.property_id = pickups.property_id
where days_before <= 365
