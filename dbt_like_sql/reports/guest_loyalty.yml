description: One row per person, with their completed stays at every property and in every system.
key: [guest_cluster_id]
columns:
  guest_cluster_id:
  profiles: {type: integer, description: Guest profiles that are this person.}
  stays: {type: integer, description: "Reservations that were checked out, day use included and pseudo rooms not."}
  properties_stayed_at: {type: integer, description: Properties with such a stay.}
  total_stay_nights: {type: integer, description: Nights of those stays.}
  unpriced_nights: {type: integer, description: "Those nights whose price is unknown, which the value leaves out."}
  lifetime_total_value:
    type: money
    description: Net revenue of those stays. Null if it spans currencies that cannot be brought to one.
  currency:
    type: text
    description: The reporting currency if one is set, else that of the stays if they all have the same.
  first_stay_date: {type: date, description: Arrival of the first completed stay.}
  last_stay_date: {type: date, description: Arrival of the latest completed stay.}
  next_stay_date: {type: date, description: Arrival of the next confirmed stay.}
