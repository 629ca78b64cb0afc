description: One row per line of a bookings file that says something new, typed, with the reason if it is set aside.
requires: athenaeum
slice: [property_id, month(synced_date)]
rebuild:
  by: [property_id, res_id_og]
  inputs:
    etl_gp_raw_athenaeum.reservations: [property_id, confirmationnumber]
columns:
  res_id:
  res_id_og:
  chain_id:
  property_id:
  status:
  booking_date:
  check_in_date:
  check_out_date:
  updated_date: {type: date, description: "The day of the last change, in the hotel's time."}
  guests_adults:
  guests_children:
  rooms_booked:
  share_group:
  room_type:
  market_segment:
  travel_agent:
  company:
  group_name:
  profile_id: {description: "Athenaeum's id of the guest, if the line has one."}
  email:
  phone_number:
  nationality:
  vip_level:
  address_line:
  address_city:
  address_state:
  address_postal_code:
  address_country:
  created_timestamp:
  last_modified_timestamp:
  synced_timestamp:
  synced_date:
  file_name: {description: "The file that holds the line."}
  file_line: {type: bigint, description: "The line on which the row starts."}
  reason:
