{% set columns = 'source_system, source_table, property_id, source_key, reason, synced_date' %}
{{ from_every_system(ref, 'rejected', columns) }}
{% if settings.legacy %}
union all
select {{ columns }} from {{ source('legacy.rejected') }}
{% endif %}
