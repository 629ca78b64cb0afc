description: >-
  One row per property, stay date and as-of date, from 365 days before the stay date to the stay date itself,
  as far as days are loaded. Filter on one as-of date, or on one number of days before, and then sum.
# The month adds nothing to the key, but lets a daily run check only the slices that it wrote.
key: [property_id, as_of_date, stay_date, stay_month]
slice: [property_id, month(stay_month)]
columns:
  property_id:
  as_of_date: {type: date, description: "The day at whose close the books are read."}
  stay_date:
  stay_month: {type: date, description: "The first day of the stay date's month."}
  days_before: {type: integer, description: "Days from the as-of date to the stay date."}
  rooms_on_the_books: {type: integer, description: "Rooms booked, complimentary ones included. Null if the stay date is past and not loaded."}
  room_revenue_on_the_books: {type: money, description: "Their agreed net prices, with those of day use."}
  rooms_unpriced: {type: integer, description: "Rooms on the books whose price is unknown."}
  rooms_pickup_1d: {type: integer, description: "The change in rooms since the day before."}
  rooms_pickup_7d: {type: integer, description: "The change in rooms over 7 days."}
  rooms_pickup_30d: {type: integer, description: "The change in rooms over 30 days."}
  room_revenue_pickup_1d: {type: money, description: "The change in revenue since the day before."}
  room_revenue_pickup_7d: {type: money, description: "The change in revenue over 7 days."}
  room_revenue_pickup_30d: {type: money, description: "The change in revenue over 30 days."}
  rooms_same_time_last_year: {type: integer, description: "Rooms on the books with both dates 364 days earlier. Null if that stay date is not loaded."}
  room_revenue_same_time_last_year: {type: money, description: "Revenue on the books with both dates 364 days earlier."}
  currency:
  is_reconstructed: {type: boolean, description: "The close was not observed, so it is rebuilt from booking and cancellation dates."}
rebuild:
  by: [property_id, stay_month]
  inputs:
    staging.pace_days: [property_id, stay_month]
    staging.pace_closes: [property_id, stay_month]
    staging.pace_changes: [property_id, stay_month]
