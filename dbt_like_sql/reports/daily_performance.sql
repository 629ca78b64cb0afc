with days as (
    select property_id, day, rooms_available, true as is_complete
    from {{ ref('legacy_merge.days') }}

    union all

    select
        calendar.property_id,
        calendar.day,
        calendar.rooms_available,
        calendar.is_loaded and coalesce(calendar.day >= properties.cutoff_date, true) as is_complete
    from {{ ref('settings.property_days') }} as calendar
    join {{ properties() }} as properties on properties.property_id = calendar.property_id
    anti join {{ ref('legacy_merge.days') }} as legacy
        on legacy.property_id = calendar.property_id and legacy.day = calendar.day
    where calendar.is_closed
),

{% set revenues = {'room_revenue': 'rate', 'fnb_revenue': 'fnb', 'other_revenue': 'other', 'total_revenue': 'total'} %}
business as (
    select
        property_id,
        room_stay_date,
        sum(room_count) as rooms_occupied,
        sum(room_count) filter (where not is_complimentary) as rooms_sold,
        sum(room_count) filter (where not is_complimentary and room_stay_date_rate_net is null) as rooms_unpriced,
        sum(day_use_count) as day_use_rooms,
        {% for name, kind in revenues.items() %}
        {{ known_sum('room_stay_date_' ~ kind ~ '_net') }} as {{ name }},
        {% endfor %}
        -- The last legacy departures fall on the cutoff, whose basis is the current system's.
        case
            when count(distinct nullif(revenue_basis, 'legacy')) > 1 then 'mixed'
            else coalesce(max(nullif(revenue_basis, 'legacy')), 'legacy')
        end as revenue_basis
    from {{ ref('processed.rooms') }}
    where is_of_record
    group by property_id, room_stay_date
),

figures as (
    select
        days.property_id,
        days.day as stay_date,
        days.rooms_available,
        {% for name in ['rooms_occupied', 'rooms_sold', 'rooms_unpriced', 'day_use_rooms'] %}
        case when days.is_complete then coalesce(business.{{ name }}, 0) end as {{ name }},
        {% endfor %}
        {% for name in revenues %}
        case when days.is_complete and business.property_id is null then 0 else business.{{ name }} end as {{ name }},
        {% endfor %}
        properties.currency,
        business.revenue_basis,
        days.is_complete
    from days
    join {{ properties() }} as properties on properties.property_id = days.property_id
    left join business
        on business.property_id = days.property_id and business.room_stay_date = days.day and days.is_complete
)

select
    *,
    cast(rooms_sold as double) / nullif(rooms_available, 0) as occupancy,
    {{ money_per('room_revenue', 'rooms_sold - rooms_unpriced') }} as adr,
    {{ money_per('room_revenue', 'rooms_available') }} as revpar
from figures
