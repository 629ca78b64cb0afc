description: >
  One row per reservation in a property's current system and date from arrival to departure, whatever the
  status, and for any other date on which something was posted.
key: [res_id, room_stay_date]
slice: [property_id, month(room_stay_date)]
columns:
  res_id:
  room_stay_date:
  property_id:
  source_system:
  status:
  room_id:
  room_type:
  room_rate_code:
  room_pm:
  room_count:
  day_use_count:
  booked_room_count:
  is_complimentary:
  room_stay_date_is_check_in_day:
  room_stay_date_is_check_out_day:
  room_stay_date_is_stay_day:
  room_stay_date_is_stay_night:
  currency:
  revenue_basis:
  booked_rate_net:
  room_stay_date_rate_net:
  room_stay_date_fnb_net:
  room_stay_date_other_net:
  room_type_og:
  currency_og:
  exchange_rate:
rebuild:
  by: [property_id, room_stay_date]
  inputs:
    staging.room_days: [property_id, room_stay_date]
    settings.property_days: [property_id, day]
    staging.property_rates: [property_id, day]
tests:
  revenue_basis_is_known:
    accepted_values: {column: revenue_basis, values: [rates, postings, forecast]}
  only_stay_nights_occupy_rooms:
    description: A room is occupied only on a night of a live stay in a real room.
    failing: >
      select res_id, room_stay_date from {{ this }}
      where room_count <> 0 and (room_pm or room_stay_date_is_check_out_day or not {{ is_live('status') }})
