description: One row per guest profile in a current system. The row stays when its details are erased.
key: [guest_id]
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
rebuild:
  by: [guest_id]
  inputs:
    staging.opera_guests: [guest_id]
    staging.athenaeum_guests: [guest_id]
