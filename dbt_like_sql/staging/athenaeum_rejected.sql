{% for model, table in [('booking', 'reservations'), ('revenue', 'revenues')] %}
select
    'athenaeum' as source_system,
    'etl_gp_raw_athenaeum.{{ table }}' as source_table,
    property_id,
    file_name || ':' || cast(file_line as text) as source_key,
    reason,
    synced_date
from {{ ref('staging.athenaeum_' ~ model ~ '_lines') }}
where reason is not null
{{ 'union all' if not loop.last else '' }}
{% endfor %}
