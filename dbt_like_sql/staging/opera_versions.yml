description: One row per usable version of an OPERA reservation, typed and renamed.
requires: opera
key: [res_id, version]
slice: [property_id, month(check_in_date)]
rebuild:
  by: [property_id, res_id_og]
  inputs:
    etl_gp_raw_opera.reservations: [property_id, reservation_id]
columns:
  res_id:
  res_id_og:
  version: {type: integer, description: "Counts 1, 2, 3 in the order of fetching."}
  confirmation_number:
  chain_id:
  property_id:
  source_system:
  guest_id:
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
  room_id:
  room_type:
  room_rate_code:
  rooms_booked:
  room_pm:
  share_group:
  is_rate_suppressed: {type: boolean, description: OPERA hides the rate from this user.}
  pms_room_revenue: {type: money, description: "Room revenue of the stay by OPERA's own total."}
  pms_total_revenue: {type: money, description: "All revenue of the stay by OPERA's own total."}
  pms_currency: {type: text, description: "The currency of OPERA's own totals."}
  created_timestamp:
  last_modified_timestamp:
  synced_timestamp:
  synced_date: {type: date, description: "The day of the fetch, in UTC."}
