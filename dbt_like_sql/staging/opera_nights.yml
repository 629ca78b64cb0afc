description: One row per OPERA reservation and date whose amounts are known.
requires: opera
key: [res_id, room_stay_date]
slice: [property_id, month(room_stay_date)]
rebuild:
  by: [res_id]
  inputs:
    staging.opera_price_versions: [res_id]
    staging.opera_reservations: [res_id]
columns:
  res_id:
  property_id:
  room_stay_date:
  room_id:
  room_type:
  room_rate_code:
  currency:
  booked_rate_net:
  forecast_fnb_net:
  forecast_other_net:
  posted_rate_net:
  posted_fnb_net:
  posted_other_net:
  is_room_charged:
