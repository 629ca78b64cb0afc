{# Pace looks 365 days ahead, and the 30-day pickup of the furthest row needs 30 more. #}
{% macro pace_reach() %}395{% endmacro %}

{# 52 weeks, so that a Saturday is compared with a Saturday. #}
{% macro same_time_last_year() %}364{% endmacro %}

{# Joined to this, a row appears once on its own date and once where it is last year. #}
{% macro this_year_and_next() %}(select 0 as days union all select {{ same_time_last_year() }}){% endmacro %}

{% macro month_of(day) %}cast(date_trunc('month', {{ day }}) as date){% endmacro %}

{# The last day whose night audit was past at a moment. `property` names a row of properties(). #}
{% macro last_closed_day(moment, property) -%}
cast(
    ({{ moment }} at time zone {{ property }}.timezone) - {{ property }}.night_audit_minutes * interval 1 minute
    as date
) - case when {{ property }}.night_audit_minutes >= 720 then 0 else 1 end
{%- endmacro %}

{# A shared room is one room, however many of its sharers are booked. #}
{% macro rooms_held(rooms) -%}
case when is_shared then least({{ rooms }}, 1) else {{ rooms }} end
{%- endmacro %}
