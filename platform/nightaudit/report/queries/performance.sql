{% set measures = {
    'occupancy': ('sold', 'available'),
    'adr': ('revenue', 'priced'),
    'revpar': ('revenue', 'converted_available'),
    'revenue': ('revenue', none),
} %}
{% macro figure(year, top, bottom, condition='true') %}
sum({{ year }}.{{ top }}) filter ({{ condition }})
{% if bottom %} / nullif(sum({{ year }}.{{ bottom }}) filter ({{ condition }}), 0) {% endif %}
{% endmacro %}

with days as (
    select
        scope, weights.property_id, day, is_complete, rate,
        rooms_sold as sold,
        if(is_complete, rooms_available, null) as available,
        rooms_unpriced as unpriced,
        room_revenue * rate as revenue,
        if(revenue is null, null, rooms_sold - rooms_unpriced) as priced,
        if(revenue is null, null, rooms_available) as converted_available
    from weights
    left join reports.daily_performance as performance
        on performance.property_id = weights.property_id and performance.stay_date = weights.day
)

select
    now.scope, period, point,
    {% for name, (top, bottom) in measures.items() %}
    {{ figure('now', top, bottom) }} as {{ name }},
    {{ figure('before', top, bottom) }} as {{ name }}_last_year,
    -- A change is taken over the property-days that both years have, so that a new hotel is not growth.
    {% set both = 'now.%s is not null and before.%s is not null' % (top, top) %}
    {{ figure('now', top, bottom, both) }} as {{ name }}_now,
    {{ figure('before', top, bottom, both) }} as {{ name }}_before,
    count(*) filter ({{ both }}) < count(now.{{ top }}) as {{ name }}_is_partly_compared,
    {% endfor %}
    sum(now.sold)::bigint as sold,
    sum(now.unpriced)::bigint as unpriced,
    count(*) filter (not now.is_complete) as days_missing,
    list(distinct now.property_id) filter (not now.is_complete) as not_loaded,
    list(distinct now.property_id) filter (now.is_complete and now.rate is null) as not_converted
from period_days
join days as now using (day)
join days as before on before.scope = now.scope and before.property_id = now.property_id and before.day = now.day - 364
group by grouping sets ((now.scope, period), (now.scope, period, point))
order by point nulls last
