description: One row per OPERA reservation and reason why its newest version, or an amount in it, cannot be used.
requires: opera
rebuild:
  by: [property_id, source_key]
  inputs:
    etl_gp_raw_opera.reservations: [property_id, reservation_id]
    etl_gp_raw_opera.daily_rates: [property_id, reservation_id]
columns:
  source_system:
  source_table:
  property_id:
  source_key:
  reason:
  synced_date:
