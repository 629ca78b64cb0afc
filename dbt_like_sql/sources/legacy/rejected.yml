description: One row per line of the legacy export that was set aside.
columns:
  source_system:
  source_table:
  property_id:
  source_key:
  reason:
  synced_date:
