description: One row per OPERA reservation, in its newest usable version.
requires: opera
key: [res_id]
slice: [property_id, month(check_in_date)]
rebuild:
  by: [property_id, res_id_og]
  inputs:
    staging.opera_versions: [property_id, res_id_og]
    staging.opera_price_versions: [property_id, res_id_og]
columns_from: staging.opera_versions
columns:
  has_postings:
  is_placeholder:
