description: >-
  One row per OPERA guest: the newest profile, or only the id of a guest whose profile could
  not be fetched. A profile that was merged away is left out once no reservation names it.
requires: opera
key: [guest_id]
rebuild:
  by: [guest_id_og]
  inputs:
    etl_gp_raw_opera.guest_profiles: [profile_id]
    staging.opera_reservations: [guest_id_og]
columns:
  guest_id:
  guest_id_og:
  chain_id:
  source_system:
  first_name:
  last_name:
  email:
  phone_number:
  birth_date:
  nationality:
  language:
  vip_level:
  address_line:
  address_city:
  address_state:
  address_postal_code:
  address_country:
  memberships:
  preferences:
  consent_email:
  consent_phone:
  consent_sms:
  consent_post:
  is_anonymized:
  last_modified_timestamp:
  synced_timestamp:
