description: One row per line of an Athenaeum file that is set aside. A booking that is repeated unchanged is listed once.
requires: athenaeum
columns:
  source_system:
  source_table:
  property_id:
  source_key:
  reason:
  synced_date:
