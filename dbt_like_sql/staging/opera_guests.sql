{#- A refusal in either of OPERA's two flags for a channel is a refusal. -#}
{% macro consent(allowed, opted_in) -%}
least({{ opera_flag('privacyInfo.' ~ allowed) }}, {{ opera_flag('privacyInfo.' ~ opted_in) }})
{%- endmacro %}

with versions as (
    select
        {{ stable_id("'opera'", 'properties.chain_id', 'profile_id') }} as guest_id,
        properties.chain_id as chain,
        profiles.*
    from {{ source('etl_gp_raw_opera.guest_profiles') }} as profiles
    inner join {{ properties() }} as properties on properties.property_id = profiles.property_id
    -- A failed refresh leaves the last profile standing.
    where profiles.error is null
    qualify row_number() over (
        partition by properties.chain_id, profile_id order by fetched_at desc, version desc, profiles.chain_id
    ) = 1
),

profiles as (
    select
        *,
        {{ opera_pick('customer.personName', 'item', "lower(item.nameType) = 'primary'") }} as person,
        {{ opera_pick('addresses.addressInfo', 'item.address', "item.address.primaryInd = 'true'") }} as address
    from versions
    where not is_gone
),

booked as (
    select guest_id, guest_id_og, chain_id, max(synced_timestamp) as synced_timestamp
    from {{ ref('staging.opera_reservations') }}
    where guest_id is not null
    group by guest_id, guest_id_og, chain_id
)

select
    coalesce(profiles.guest_id, booked.guest_id) as guest_id,
    coalesce(profiles.profile_id, booked.guest_id_og) as guest_id_og,
    coalesce(profiles.chain, booked.chain_id) as chain_id,
    'opera' as source_system,
    {{ opera_text('person.givenName') }} as first_name,
    {{ opera_text('person.surname') }} as last_name,
    {{ opera_pick('emails.emailInfo', opera_text('item.email.emailAddress'), "item.email.primaryInd = 'true'") }} as email,
    {{ opera_pick('telephones.telephoneInfo', opera_text('item.telephone.phoneNumber'), "item.telephone.primaryInd = 'true'") }} as phone_number,
    {{ opera_date('customer.birthDate') }} as birth_date,
    {{ opera_text('customer.nationality') }} as nationality,
    {{ opera_text('customer.language') }} as language,
    {{ opera_text('customer.vipStatus') }} as vip_level,
    {{ opera_text("array_to_string(list_filter(address.addressLine, lambda line: trim(line) <> ''), ', ')") }} as address_line,
    {{ opera_text('address.cityName') }} as address_city,
    {{ opera_text('address.state') }} as address_state,
    {{ opera_text('address.postalCode') }} as address_postal_code,
    {{ opera_text('address.country.code') }} as address_country,
    list_transform(profileMemberships.profileMembership, lambda membership: {
        'program': {{ opera_text('membership.membershipType') }},
        'number': {{ opera_text('membership.membershipId') }},
        'level': {{ opera_text('membership.membershipLevel') }}
    }) as memberships,
    flatten(list_transform(
        list_filter(preferenceCollection.preferenceType, lambda kind: kind.preference is not null),
        lambda kind: list_transform(
            list_filter(kind.preference, lambda wish: wish.preferenceValue <> ''),
            lambda wish: {'category': kind.preferenceType, 'value': wish.preferenceValue}
        )
    )) as preferences,
    {{ consent('allowEmail', 'optInEmail') }} as consent_email,
    {{ consent('allowPhone', 'optInPhone') }} as consent_phone,
    {{ consent('allowSMS', 'optInSms') }} as consent_sms,
    {{ opera_flag('privacyInfo.optInMailingList') }} as consent_post,
    coalesce(lower(anonymization_status) = 'anonymized', false) as is_anonymized,
    -- A profile's times are in the zone of the hub or property that made it, which it does not name.
    {{ opera_timestamp('lastModifyDateTime', "'UTC'") }} as last_modified_timestamp,
    coalesce(profiles.fetched_at, booked.synced_timestamp) as synced_timestamp
from profiles
full join booked on booked.guest_id = profiles.guest_id
