{% set columns %}
    stays.res_id, stays.res_id_og, stays.property_id, stays.source_system, stays.status, stays.confirmation_number,
    stays.guest_id, stays.booking_date, stays.check_in_date, stays.check_out_date
{% endset %}

with unmapped as (
    select
        {{ columns }},
        stays.legacy_class <> 'legacy' and ({{ is_live('stays.status') }} or stays.status = 'superseded') as loses,
        greatest(stays.check_in_date, stays.cutoff_date) as lost_from,
        stays.check_out_date as lost_until
    from {{ ref('legacy_merge.stays') }} as stays
    where not stays.is_mapped

    union all

    select
        {{ columns }},
        stays.check_in_date < properties.cutoff_date and {{ is_live('stays.status') }} as loses,
        stays.check_in_date as lost_from,
        least(stays.check_out_date, properties.cutoff_date) as lost_until
    from {{ ref('clean.reservations') }} as stays
    join {{ properties() }} as properties on properties.property_id = stays.property_id
    anti join {{ ref('legacy_merge.links') }} as links on links.res_id = stays.res_id
    where properties.cutoff_date is not null and not stays.is_placeholder
),

reach as (
    select property_id, min(check_in_date) as first_day, max(check_out_date) as last_day
    from unmapped
    where loses
    group by property_id
),

surnames as (
    select guest_id, lower(last_name) as surname from {{ ref('clean.guests') }}
    union all
    select guest_id, lower(last_name) as surname from {{ ref('legacy_merge.guests') }}
),

nearby as (
    select unmapped.*, surnames.surname
    from unmapped
    join reach on reach.property_id = unmapped.property_id
    left join surnames on surnames.guest_id = unmapped.guest_id
    where unmapped.check_out_date >= reach.first_day and unmapped.check_in_date <= reach.last_day
),

{# A move tends to reset the arrival and booking dates of guests in house, and to keep the rest. #}
{% set clues = [
    ('confirmation_number', 8), ('surname', 4), ('check_out_date', 2), ('booking_date', 2), ('check_in_date', 1)
] %}
clues as (
    select
        nearby.res_id, res_id_og, property_id, source_system, check_in_date, check_out_date, loses, kind, weight,
        case kind
            {% for column, _ in clues %}
            when '{{ column }}' then cast({{ column }} as text)
            {% endfor %}
        end as clue
    from nearby
    cross join (values {% for each in clues %}({{ each | literal }}){{ ', ' if not loop.last }}{% endfor %}) as kinds (kind, weight)
),

scored as (
    select stay.res_id, other.res_id_og, sum(stay.weight) as score
    from clues as stay
    join clues as other on other.property_id = stay.property_id and other.kind = stay.kind and other.clue = stay.clue
    where stay.loses
        and other.source_system <> stay.source_system
        and other.check_in_date <= stay.check_out_date
        and other.check_out_date >= stay.check_in_date
    group by stay.res_id, other.res_id_og
    having sum(stay.weight) >= 2
),

likeliest as (
    select res_id, min(res_id_og) as res_id_og, max(score) as score, count(*) as equals
    from (select *, rank() over (partition by res_id order by score desc) as place from scored) as ranked
    where place = 1
    group by res_id
)

select
    unmapped.property_id,
    unmapped.source_system,
    unmapped.res_id,
    unmapped.res_id_og,
    unmapped.status,
    unmapped.check_in_date,
    unmapped.check_out_date,
    date_diff('day', lost_from, lost_until) as nights_lost,
    likeliest.res_id_og as likely_res_id_og,
    likeliest.score as match_score,
    coalesce(likeliest.equals, 0) as equally_likely,
    unmapped.property_id || ',' || case
        when unmapped.source_system = 'legacy' then likeliest.res_id_og || ',' || unmapped.res_id_og
        else unmapped.res_id_og || ',' || likeliest.res_id_og
    end as mapping_row
from unmapped
left join likeliest on likeliest.res_id = unmapped.res_id
where unmapped.loses
