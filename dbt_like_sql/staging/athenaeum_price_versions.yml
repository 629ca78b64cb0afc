description: One row per Athenaeum reservation, night and daily file that changed the night's price.
requires: athenaeum
key: [res_id, room_stay_date, synced_date]
slice: [property_id, month(synced_date)]
rebuild:
  by: [res_id]
  inputs:
    staging.athenaeum_revenue_lines: [res_id]
columns:
  res_id:
  property_id:
  room_stay_date:
  booked_rate_net:
  currency:
  synced_timestamp:
  synced_date:
