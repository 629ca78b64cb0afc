description: One row per source row that was set aside, with where to find it and why.
columns:
  source_system:
  source_table:
  property_id:
  source_key:
  reason:
  synced_date:
tests:
  nothing_is_set_aside:
    description: Rows set aside are in no figure. Correct them at the source, or map their values in the settings.
    severity: warn
    failing: select source_system, source_table, property_id, source_key, reason from {{ this }}
