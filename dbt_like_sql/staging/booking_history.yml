description: >-
  One row per reservation, night and stretch of time in which the fetched versions held it as live, and a
  further row for each price known in that time. The rows that cover a moment add up to the books as known then.
slice: [property_id, month(stay_date)]
columns:
  res_id:
  property_id:
  stay_date:
  share_group:
  known_from: {type: timestamp, description: "When this was fetched."}
  known_until: {type: timestamp, description: "When a newer version was fetched. Null if none has been."}
  rooms: {type: integer, description: "Rooms booked. 0 on the row of a price."}
  rooms_priced: {type: integer, description: "The rooms that a price is for."}
  room_revenue: {type: money, description: "The net price, in the property's currency."}
rebuild:
  by: [res_id]
  inputs:
    staging.opera_versions: [res_id]
    staging.opera_price_versions: [res_id]
    staging.athenaeum_versions: [res_id]
    staging.athenaeum_price_versions: [res_id]
