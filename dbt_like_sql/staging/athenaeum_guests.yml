description: One row per guest of an Athenaeum reservation.
requires: athenaeum
key: [guest_id]
rebuild:
  by: [guest_id]
  inputs:
    staging.athenaeum_reservations: [guest_id]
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
