description: One row per OPERA reservation, version of its amounts, and night.
requires: opera
key: [res_id, version, room_stay_date]
slice: [property_id, month(room_stay_date)]
rebuild:
  by: [property_id, res_id_og]
  inputs:
    etl_gp_raw_opera.daily_rates: [property_id, reservation_id]
columns:
  res_id:
  res_id_og:
  property_id:
  version: {type: integer, description: "Counts 1, 2, 3 in the order of fetching."}
  is_newest: {type: boolean, description: No later version of the amounts has been fetched.}
  room_stay_date:
  room_id:
  room_type:
  room_rate_code:
  currency:
  booked_rate_net:
  has_postings:
  was_closed: {type: boolean, description: The night audit of that date was past when it was fetched.}
  room_revenue: {type: money, description: "dailySummary's room revenue: posted, or forecast if the night was open."}
  fnb_revenue: {type: money, description: "dailySummary's food and beverage revenue."}
  other_revenue: {type: money, description: "dailySummary's other revenue, or rateInfo's package."}
  synced_timestamp:
  synced_date: {type: date, description: "The day of the fetch, in UTC."}
