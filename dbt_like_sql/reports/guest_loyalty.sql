{% set reporting_currency = settings.analysis.reporting_currency %}

with people as (
    select guest_cluster_id, count(*) as profiles from {{ ref('identity.guest_clusters') }} group by guest_cluster_id
),

reservations as (
    select c.guest_cluster_id, r.property_id, r.status, r.check_in_date, r.check_out_date, r.stay_nights,
        r.unpriced_nights, r.total_net, r.currency
    from {{ ref('processed.reservations') }} as r
    inner join {{ ref('identity.guest_clusters') }} as c on c.guest_id = r.guest_id
    where not coalesce(r.room_pm, false) and not coalesce(r.is_placeholder, false)
),

stays as (
    select
        r.guest_cluster_id, r.property_id, r.check_in_date, r.stay_nights, r.unpriced_nights,
        {% if reporting_currency %}
        {{ reporting_currency | literal }} as currency,
        case
            when r.currency = {{ reporting_currency | literal }} or coalesce(r.total_net, 0) = 0 then coalesce(r.total_net, 0)
            else cast(r.total_net * cast(x.rate as decimal(19, 10)) as decimal(18, 4))
        end as stay_value
        {% else %}
        r.currency,
        coalesce(r.total_net, 0) as stay_value
        {% endif %}
    from reservations as r
    {% if reporting_currency %}
    left join {{ ref('settings.exchange_rates') }} as x
        on x.from_currency = r.currency and x.to_currency = {{ reporting_currency | literal }} and x.day = r.check_out_date
    {% endif %}
    where r.status = 'checked_out'
),

history as (
    select
        guest_cluster_id,
        count(*) as stays,
        count(distinct property_id) as properties_stayed_at,
        sum(stay_nights) as total_stay_nights,
        sum(unpriced_nights) as unpriced_nights,
        case when min(currency) = max(currency) and count(stay_value) = count(*) then sum(stay_value) end as total_value,
        case when min(currency) = max(currency) then min(currency) end as currency,
        min(check_in_date) as first_stay_date,
        max(check_in_date) as last_stay_date
    from stays
    group by guest_cluster_id
),

business_dates as (
    select property_id, min(day) as today from {{ ref('settings.property_days') }} where not is_closed group by property_id
),

arrivals as (
    select r.guest_cluster_id, min(r.check_in_date) as next_stay_date
    from reservations as r
    inner join business_dates as b on b.property_id = r.property_id
    where r.status = 'confirmed' and r.check_in_date >= b.today
    group by r.guest_cluster_id
)

select
    p.guest_cluster_id,
    p.profiles,
    coalesce(h.stays, 0) as stays,
    coalesce(h.properties_stayed_at, 0) as properties_stayed_at,
    coalesce(h.total_stay_nights, 0) as total_stay_nights,
    coalesce(h.unpriced_nights, 0) as unpriced_nights,
    case when h.stays is null then 0 else h.total_value end as lifetime_total_value,
    h.currency,
    h.first_stay_date,
    h.last_stay_date,
    a.next_stay_date
from people as p
left join history as h on h.guest_cluster_id = p.guest_cluster_id
left join arrivals as a on a.guest_cluster_id = p.guest_cluster_id
