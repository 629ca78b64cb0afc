{% set analysis = settings.analysis %}

with night_audits as (
    select
        totals.property_id || ' ' || cast(totals.business_date as text) as subject,
        totals.property_id,
        totals.business_date,
        'night_audit' as compared_with,
        cast(null as text) as confirmation_number,
        totals.measure,
        case totals.measure
            {% for measure in analysis.MEASURES %}
            when '{{ measure }}' then performance.{{ measure }}
            {% endfor %}
        end as our_value,
        totals.their_value
    from {{ ref('settings.night_audit_totals') }} as totals
    left join {{ ref('reports.daily_performance') }} as performance
        on performance.property_id = totals.property_id and performance.stay_date = totals.business_date
),

-- OPERA holds only part of a stay that began before the cutoff, and its totals are not converted.
departures as (
    select ours.*, theirs.has_postings, theirs.pms_room_revenue, theirs.pms_total_revenue
    from {{ ref('processed.reservations') }} as ours
    join {{ ref('staging.opera_reservations') }} as theirs on theirs.res_id = ours.res_id
    join {{ properties() }} as property on property.property_id = ours.property_id
    where ours.status = 'checked_out'
        and coalesce(ours.check_in_date >= property.cutoff_date, true)
        and coalesce(theirs.pms_currency, theirs.currency, ours.currency) = ours.currency
),

stays as (
    select
        res_id as subject,
        property_id,
        check_out_date as business_date,
        'opera_stay' as compared_with,
        confirmation_number,
        measure,
        case
            when unpriced_nights > 0 then null
            when measure = 'room_revenue' then total_room_rate_net
            else total_net
        end as our_value,
        case when measure = 'room_revenue' then pms_room_revenue else pms_total_revenue end as their_value
    from departures
    cross join (select 'room_revenue' as measure union all select 'total_revenue') as measures
    -- rateInfo knows no food, beverage or fees, so its total is not expected to tie.
    where measure = 'room_revenue' or has_postings
),

compared as (
    select * from night_audits
    union all
    select * from stays where their_value is not null
)

select
    *,
    our_value - their_value as difference,
    abs(our_value - their_value) <= case
        when measure like '%revenue' then {{ analysis.tolerance }}
        else {{ analysis.rooms_tolerance }}
    end as is_within_tolerance
from compared
