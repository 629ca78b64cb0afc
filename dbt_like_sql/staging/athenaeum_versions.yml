description: One row per Athenaeum reservation and daily file that changed it. Pace is read from these.
requires: athenaeum
key: [res_id, synced_date]
slice: [property_id, month(synced_date)]
rebuild:
  by: [res_id]
  inputs:
    staging.athenaeum_booking_lines: [res_id]
    staging.athenaeum_reservations: [res_id]
columns:
  res_id:
  property_id:
  status:
  check_in_date:
  check_out_date:
  rooms_booked:
  room_pm:
  share_group:
  currency:
  last_modified_timestamp:
  synced_timestamp:
  synced_date:
