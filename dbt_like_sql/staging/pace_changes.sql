with signs as (
    select 1 as sign union all select -1
),

-- Reconstructed: a night comes onto the books when it is booked, and leaves them if it is cancelled or missed.
booked as (
    select
        property_id,
        room_stay_date as night,
        -- A walk-in after midnight, or a stay keyed in later, has a booking date after its arrival.
        case
            when {{ is_live('status') }} and booking_date > check_in_date then check_in_date
            else coalesce(booking_date, check_in_date)
        end as first_day,
        case
            when status = 'cancelled' then coalesce(cancellation_date, booking_date, check_in_date)
            when status = 'no_show' then check_in_date
        end as gone_on,
        booked_room_count as rooms,
        case when booked_rate_net is null then booked_room_count else 0 end as rooms_unpriced,
        coalesce(booked_rate_net, 0) as room_revenue
    from {{ ref('reports.daily') }}
    where ({{ is_live('status') }} or status in ('cancelled', 'no_show'))
        and is_of_record
        and not is_placeholder
        and room_stay_date between check_in_date and greatest(check_in_date, check_out_date - 1)
),

reconstructed as (
    select
        property_id,
        night,
        case when sign = 1 then first_day else greatest(first_day, gone_on) end as changed_on,
        sum(sign * rooms) as rooms,
        sum(sign * rooms_unpriced) as rooms_unpriced,
        sum(sign * room_revenue) as room_revenue
    from booked
    cross join signs
    where sign = 1 or gone_on is not null
    group by 1, 2, 3
),

-- Observed: each fetch adds what it found and takes away what it replaced.
fetches as (
    select
        property_id,
        stay_date as night,
        share_group,
        case when sign = 1 then known_from else known_until end as fetched_at,
        share_group is not null as is_shared,
        sum(sign * rooms) as rooms,
        sum(sign * rooms_priced) as rooms_priced,
        sum(sign * room_revenue) as room_revenue
    from {{ ref('staging.booking_history') }}
    cross join signs
    where sign = 1 or known_until is not null
    group by 1, 2, 3, 4, 5
),

running as (
    select
        *,
        sum(rooms) over so_far as rooms_after,
        sum(rooms_priced) over so_far as priced_after
    from fetches
    window so_far as (partition by property_id, night, share_group order by fetched_at rows unbounded preceding)
),

observed as (
    select
        property_id,
        night,
        fetched_at,
        sum({{ rooms_held('rooms_after') }} - {{ rooms_held('rooms_after - rooms') }}) as rooms,
        sum({{ rooms_held('priced_after') }} - {{ rooms_held('priced_after - rooms_priced') }}) as rooms_priced,
        sum(room_revenue) as room_revenue
    from running
    group by 1, 2, 3
),

changes as (
    select property_id, night, changed_on, cast(null as timestamptz) as fetched_at, rooms, rooms_unpriced, room_revenue
    from reconstructed

    union all

    select
        observed.property_id, night, {{ last_closed_day('fetched_at', 'property') }}, fetched_at,
        rooms, rooms - rooms_priced, room_revenue
    from observed
    join {{ properties() }} as property on property.property_id = observed.property_id
)

select
    property_id,
    night,
    night + shifts.days as stay_date,
    {{ month_of('night + shifts.days') }} as stay_month,
    shifts.days > 0 as is_last_year,
    date_diff('day', changed_on, night) as days_before,
    fetched_at,
    rooms,
    rooms_unpriced,
    room_revenue
from changes
cross join {{ this_year_and_next() }} as shifts
where changed_on <= night and (rooms <> 0 or rooms_unpriced <> 0 or room_revenue <> 0)
