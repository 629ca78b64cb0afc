description: >-
  One row per property, complete day, market segment, channel and room type. Sum it over the columns you do
  not need, then divide. A blank segment, channel or room type reads Unknown.
key: [property_id, stay_date, market_segment, channel, room_type]
slice: [month(stay_date)]
columns:
  property_id:
  stay_date:
  market_segment:
  channel:
  room_type:
  rooms_occupied:
  rooms_sold:
  rooms_unpriced:
  day_use_rooms:
  room_revenue:
  total_revenue:
  currency:
rebuild:
  by: [property_id, stay_date]
  inputs:
    reports.daily: [property_id, room_stay_date]
    reports.daily_performance: [property_id, stay_date]
