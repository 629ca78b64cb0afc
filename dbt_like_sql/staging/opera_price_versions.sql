with versions as (
    select
        property_id, reservation_id, version, basis, fetched_at, business_date, synced_date, summary, dailySummary,
        error is null as is_whole,
        version = max(version) over (partition by property_id, reservation_id) as is_newest
    from {{ source('etl_gp_raw_opera.daily_rates') }}
),

nights as (
    select * from {{ opera_checked_nights('versions') }} as checked
)

select
    {{ stable_id("'opera'", 'property_id', 'reservation_id') }} as res_id,
    reservation_id as res_id_og,
    property_id,
    version,
    is_newest,
    room_stay_date,
    max({{ opera_text('room_id') }}) as room_id,
    max({{ opera_text('room_type') }}) as room_type,
    max({{ opera_text('rate_code') }}) as room_rate_code,
    max(upper({{ opera_text('currency') }})) as currency,
    case when max(problem) is null then sum(rate_amount) end as booked_rate_net,
    basis = 'daily_summary' and is_whole and max(problem) is null as has_postings,
    room_stay_date < business_date as was_closed,
    sum(room_amount) as room_revenue,
    sum(fnb_amount) as fnb_revenue,
    sum(other_amount) as other_revenue,
    fetched_at as synced_timestamp,
    cast(fetched_at as date) as synced_date
from nights
where room_stay_date between date '1990-01-01' and date '2060-12-31'
group by property_id, reservation_id, version, is_newest, is_whole, basis, fetched_at, business_date, room_stay_date
