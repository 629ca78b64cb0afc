description: One row per reservation of the legacy export, cast to our types.
key: [property_id, res_id_og]
columns:
  property_id:
  res_id_og:
  confirmation_number:
  guest_id_og:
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
  rooms_booked:
  room_pm:
  created_timestamp:
  last_modified_timestamp:
