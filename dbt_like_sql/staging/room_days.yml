description: >
  One row per reservation and date, with all that can be told from that reservation alone. Forecasts are 0
  where they cannot come true.
key: [res_id, room_stay_date]
slice: [property_id, month(room_stay_date)]
columns:
  res_id:
  room_stay_date:
  res_id_og:
  property_id:
  source_system:
  status:
  part_of_stay: {type: text, description: "night, day_use, departure, or outside for a posting on any other date."}
  room_stay_date_is_check_in_day:
  room_stay_date_is_check_out_day:
  room_id:
  room_type:
  room_rate_code:
  rooms_booked:
  room_pm:
  share_group:
  currency_og:
  has_postings:
  booked_rate_net:
  forecast_rate_net: {type: money, description: The booked price while it is still to be charged. Null if unknown.}
  forecast_fnb_net:
  forecast_other_net:
  posted_rate_net:
  posted_fnb_net:
  posted_other_net:
rebuild:
  by: [res_id]
  inputs:
    staging.opera_reservations: [res_id]
    staging.opera_nights: [res_id]
    staging.athenaeum_reservations: [res_id]
    staging.athenaeum_nights: [res_id]
