-- Athenaeum sends no profiles. Each detail of a guest comes from the last booking delivered that has it.
with stays as (
    select
        *,
        row_number() over (
            partition by guest_id order by not is_placeholder, synced_date, last_modified_timestamp nulls first, res_id
        ) as recency
    from {{ ref('staging.athenaeum_reservations') }}
    where guest_id is not null
)

select
    guest_id,
    guest_id_og,
    chain_id,
    source_system,
    {% for column in ['first_name', 'last_name'] %}
    {{ athenaeum_latest(column, 'recency', 'first_name, last_name') }} as {{ column }},
    {% endfor %}
    {% for column in ['email', 'phone_number', 'nationality', 'vip_level'] %}
    {{ athenaeum_latest(column, 'recency') }} as {{ column }},
    {% endfor %}
    {% for part in ['line', 'city', 'state', 'postal_code', 'country'] %}
    {{ athenaeum_latest('address_' ~ part, 'recency', 'address_line, address_city, address_postal_code, address_country') }}
        as address_{{ part }},
    {% endfor %}
    cast(null as date) as birth_date,
    cast(null as text) as language,
    cast(null as struct(program text, number text, level text)[]) as memberships,
    cast(null as struct(category text, value text)[]) as preferences,
    {% for channel in ['email', 'phone', 'sms', 'post'] %}
    cast(null as boolean) as consent_{{ channel }},
    {% endfor %}
    false as is_anonymized,
    max(last_modified_timestamp) as last_modified_timestamp,
    max(synced_timestamp) as synced_timestamp
from stays
group by guest_id, guest_id_og, chain_id, source_system
