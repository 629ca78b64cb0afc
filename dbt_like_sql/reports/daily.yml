description: >-
  One row per reservation and date, with the reservation's attributes beside the night's figures, for BI
  tools. It holds no totals of the stay, so every count and amount can be summed, and no guest details.
key: [res_id, room_stay_date]
slice: [property_id, month(room_stay_date)]
columns_from: processed.rooms
columns:
  rooms_sold:
  res_id_og:
  confirmation_number:
  chain_id:
  guest_id:
  booking_date:
  check_in_date:
  check_out_date:
  cancellation_date:
  channel:
  source:
  market_segment:
  travel_agent:
  company:
  group_name:
  promo_code:
  is_placeholder:
  adult_nights: {type: integer, description: "Adults on the booking if this is a stay night, otherwise 0."}
  child_nights: {type: integer, description: "Children on the booking if this is a stay night, otherwise 0."}
rebuild:
  by: [res_id]
  inputs:
    processed.rooms: [res_id]
    processed.reservations: [res_id]
