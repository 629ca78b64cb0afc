description: >
  One row per Athenaeum reservation, in its newest valid version, with what its folio adds and its guest's details.
  Postings without a booking get a placeholder.
requires: athenaeum
key: [res_id]
slice: [property_id, month(check_in_date)]
rebuild:
  by: [res_id]
  inputs:
    staging.athenaeum_booking_lines: [res_id]
    staging.athenaeum_revenue_lines: [res_id]
columns:
  res_id:
  res_id_og:
  confirmation_number:
  chain_id:
  property_id:
  source_system:
  guest_id:
  status:
  booking_date:
  check_in_date:
  check_out_date:
  cancellation_date:
  cancellation_reason:
  guests_adults:
  guests_children:
  channel:
  source:
  market_segment:
  travel_agent:
  company:
  group_name:
  promo_code:
  currency:
  created_timestamp:
  last_modified_timestamp:
  synced_timestamp:
  synced_date:
  room_id:
  room_type:
  room_rate_code:
  rooms_booked:
  room_pm:
  share_group:
  has_postings:
  is_placeholder:
  guest_id_og:
  first_name:
  last_name:
  email:
  phone_number:
  nationality:
  vip_level:
  address_line:
  address_city:
  address_state:
  address_postal_code:
  address_country:
tests:
  revenue_has_a_booking:
    description: Revenue was posted to a booking that no bookings file holds. It counts, but its nights do not.
    severity: warn
    failing: select property_id, res_id_og from {{ this }} where is_placeholder and confirmation_number is not null
