description: >
  Each legacy reservation, classed against its property's cutoff, under the res_id that it ends up with. One
  that became several reservations has a row for each.
requires: legacy
key: [res_id]
slice: [property_id]
columns_from: clean.reservations
columns:
  cutoff_date: {type: date, description: The first day on which the current system is the system of record.}
  legacy_class:
  is_mapped: {type: boolean, description: The id mapping ties it to a loaded reservation.}
  holds_legacy_nights:
rebuild:
  by: [property_id, res_id_og]
  inputs:
    legacy.reservations: [property_id, res_id_og]
    legacy_merge.links: [property_id, res_id_og]
tests:
  class_is_known:
    accepted_values: {column: legacy_class, values: [legacy, overlap, future]}
