with opera_versions as (
    select
        {{ stable_id("'opera'", 'chain_id', 'profile_id') }} as guest_id,
        {{ opera_timestamp('lastModifyDateTime', "'UTC'") }} as modified_at,
        privacyInfo is distinct from lag(privacyInfo) over (partition by chain_id, profile_id order by version) as is_new
    from {{ source('etl_gp_raw_opera.guest_profiles') }}
    where error is null
),

-- A new phone number on a profile is no new consent, and must not outrank a refusal on another profile.
opera_answers as (
    select guest_id, max(modified_at) as answered_at from opera_versions where is_new group by guest_id
),

answers as (
    select
        guest_cluster_id, consent_email, consent_phone, consent_sms, consent_post,
        -- Nobody can be written to on the strength of a profile that has been anonymised or erased.
        not coalesce(is_anonymized, false) and coalesce(last_name, email, phone_number) is not null as is_known,
        -- An answer without a date is the oldest if it allows, and the latest if it refuses.
        coalesce(answered_at, last_modified_timestamp, cast('1971-01-01' as timestamptz)) as allowed_at,
        coalesce(answered_at, last_modified_timestamp, cast('2200-01-01' as timestamptz)) as refused_at
    from {{ ref('processed.guests') }} as guests
    left join opera_answers on opera_answers.guest_id = guests.guest_id
)

select
    guest_cluster_id
    {% for channel in ['email', 'phone', 'sms', 'post'] %}
    , coalesce(
        max(case when consent_{{ channel }} and is_known then allowed_at end)
            > coalesce(max(case when not consent_{{ channel }} then refused_at end), cast('1970-01-01' as timestamptz)),
        false
    ) as may_{{ channel }}
    {% endfor %}
from answers
group by guest_cluster_id
