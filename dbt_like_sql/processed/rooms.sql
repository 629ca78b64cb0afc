{% set columns %}
    res_id, room_stay_date, property_id, source_system, status, room_id, room_type, room_type_og, room_rate_code,
    room_pm, room_count, day_use_count, booked_room_count, is_complimentary, room_stay_date_is_check_in_day,
    room_stay_date_is_check_out_day, room_stay_date_is_stay_day, room_stay_date_is_stay_night, currency,
    currency_og, exchange_rate, revenue_basis, booked_rate_net, room_stay_date_rate_net, room_stay_date_fnb_net,
    room_stay_date_other_net, is_of_record
{% endset %}

with current_rooms as (
    select rooms.*, coalesce(rooms.room_stay_date >= properties.cutoff_date, true) as is_of_record
    from {{ ref('clean.rooms') }} as rooms
    join {{ properties() }} as properties on properties.property_id = rooms.property_id
),

-- Where both halves of a pair hold a date, the current system wins from the cutoff on, and legacy before it.
one_row_per_date as (
    select {{ columns }}
    from current_rooms
    anti join (select res_id, room_stay_date from {{ ref('legacy_merge.rooms') }}) as legacy
        on legacy.res_id = current_rooms.res_id
        and legacy.room_stay_date = current_rooms.room_stay_date
        and not current_rooms.is_of_record

    union all

    select {{ columns }}
    from {{ ref('legacy_merge.rooms') }} as legacy
    anti join (select res_id, room_stay_date from current_rooms where is_of_record) as held
        on held.res_id = legacy.res_id and held.room_stay_date = legacy.room_stay_date
),

-- A stay with a legacy half takes its dates from the merge. For any other, Clean's flags stand.
dated as (
    select
        rooms.*,
        coalesce(room_stay_date = merged.check_in_date, room_stay_date_is_check_in_day) as is_first,
        coalesce(room_stay_date = merged.check_out_date, room_stay_date_is_check_out_day) as is_last,
        coalesce(room_stay_date between merged.check_in_date and merged.check_out_date, true) as is_within,
        {% for kind in ['rate', 'fnb', 'other'] %}
        case when is_of_record then room_stay_date_{{ kind }}_net else 0 end as {{ kind }}_net{{ ',' if not loop.last }}
        {% endfor %}
    from one_row_per_date as rooms
    left join {{ ref('legacy_merge.reservations') }} as merged on merged.res_id = rooms.res_id
)

select
    res_id,
    room_stay_date,
    property_id,
    source_system,
    status,
    room_id,
    room_type,
    room_type_og,
    room_rate_code,
    room_pm,
    case when is_of_record then room_count else 0 end as room_count,
    case when is_of_record and is_first and is_last then day_use_count else 0 end as day_use_count,
    case when is_of_record then booked_room_count else 0 end as booked_room_count,
    is_complimentary,
    is_of_record,
    is_first as room_stay_date_is_check_in_day,
    is_last as room_stay_date_is_check_out_day,
    is_of_record and is_within and room_stay_date_is_stay_day as room_stay_date_is_stay_day,
    is_of_record and room_stay_date_is_stay_night as room_stay_date_is_stay_night,
    currency,
    currency_og,
    exchange_rate,
    revenue_basis,
    booked_rate_net,
    rate_net as room_stay_date_rate_net,
    fnb_net as room_stay_date_fnb_net,
    other_net as room_stay_date_other_net,
    coalesce(
        rate_net + fnb_net + other_net,
        nullif(coalesce(rate_net, 0) + coalesce(fnb_net, 0) + coalesce(other_net, 0), 0)
    ) as room_stay_date_total_net
from dated
where is_within or rate_net is distinct from 0 or fnb_net is distinct from 0 or other_net is distinct from 0
