description: One row per reservation and date of the legacy export, cast to our types.
key: [property_id, res_id_og, room_stay_date]
columns:
  property_id:
  res_id_og:
  room_stay_date:
  room_id:
  room_type:
  room_rate_code:
  room_count:
  room_pm:
  currency:
  booked_rate_net:
  room_stay_date_rate_net:
  room_stay_date_fnb_net:
  room_stay_date_other_net:
