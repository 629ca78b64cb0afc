description: >
  One row per legacy stay and date, under the res_id that it ends up with. It is the legacy system's view,
  past the cutoff too; processed.rooms counts only the rows that are of record.
requires: legacy
key: [res_id, room_stay_date]
slice: [property_id]
columns_from: clean.rooms
columns:
  res_id_og:
  is_of_record:
rebuild:
  by: [property_id, res_id_og]
  inputs:
    legacy_merge.stays: [property_id, res_id_og]
    legacy.rooms: [property_id, res_id_og]
