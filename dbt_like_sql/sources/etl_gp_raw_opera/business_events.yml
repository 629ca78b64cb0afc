description: >
  One row per business event delivered to the `lake:` endpoint. It says which record changed, and the names of the
  elements that did. Their values are not kept.
slice: [month(synced_date)]
requires: events
columns:
  synced_date: {type: date, description: The date of delivery.}
  delivered_at: {type: timestamp, description: When the event reached the lake.}
  delivery: {type: bigint, description: "Counts the groups that reached the lake: 1, 2 and so on."}
  position: {type: integer, description: "The event's place in its group. With delivery, it gives the order."}
  external_system_id: {type: text, description: The external system whose queue the event came from.}
  business_event_id: {type: text, description: "OPERA's id of the event. Modules may share one."}
  digest: {type: text, description: "Of the whole event, by which a second delivery is recognised."}
  property_id: {type: text, description: The hotel or hub that the event names.}
  module_name: {type: text, description: "In lower case: reservation, profile, cashiering and so on."}
  action_type: {type: text, description: "Such as NEW RESERVATION or UPDATE PROFILE."}
  primary_key: {type: text, description: "OPERA's id of the record that changed."}
  created_date_time: {type: text, description: "When it changed, as OPERA gives it: usually without a zone."}
  changed_elements: {type: "text[]", description: The names of the data elements whose value changed.}
  reservation_ids: {type: "text[]", description: The reservations to fetch again.}
  profile_ids: {type: "text[]", description: The profiles to fetch again.}
  is_late: {type: boolean, description: It arrived after later events had been sent.}
