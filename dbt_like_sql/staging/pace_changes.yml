description: >-
  One row per property, night and change in what was on the books for it, both as reconstructed and as
  observed. Each is listed again under the stay date 364 days later, to which it is last year.
slice: [month(night), month(stay_month)]
group: reports
columns:
  property_id:
  night: {type: date, description: "The night whose bookings changed."}
  stay_date: {type: date, description: "The stay date of reports.pace that reads this row."}
  stay_month: {type: date, description: "The first day of that date's month."}
  is_last_year: {type: boolean, description: "The night is 364 days before the stay date."}
  days_before:
    type: integer
    description: "Days to the night from the change or, if it was observed, from the last day closed when it was fetched."
  fetched_at: {type: timestamp, description: "When the change was observed. Null if it is reconstructed."}
  rooms: {type: integer, description: "The change in rooms."}
  rooms_unpriced: {type: integer, description: "The change in rooms without a price."}
  room_revenue: {type: money, description: "The change in net room revenue."}
rebuild:
  by: [property_id, night]
  inputs:
    reports.daily: [property_id, room_stay_date]
    staging.booking_history: [property_id, stay_date]
