description: One row per guest of the legacy export, cast to our types.
key: [guest_id_og]
about: {source: legacy, guest: guest_id_og}
columns:
  guest_id_og:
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
