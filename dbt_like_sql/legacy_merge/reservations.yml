description: >
  One row per reservation that the legacy system knew. A mapped pair is one row, with the current system's
  fields, the legacy id, the earlier booking date and the dates of the whole stay.
requires: legacy
key: [res_id]
slice: [property_id, month(check_in_date)]
columns_from: clean.reservations
columns:
  current_res_id_og:
  legacy_class:
rebuild:
  by: [res_id]
  inputs:
    legacy_merge.stays: [res_id]
    clean.reservations: [res_id]
tests:
  every_legacy_stay_is_kept:
    description: Each legacy reservation of a property with a cutoff comes out of the merge, mapped or not.
    failing: >
      select stays.property_id, stays.res_id_og
      from {{ source('legacy.reservations') }} as stays
      join {{ properties() }} as properties on properties.property_id = stays.property_id
      anti join {{ this }} as merged on merged.property_id = stays.property_id and merged.res_id_og = stays.res_id_og
      where properties.cutoff_date is not null
