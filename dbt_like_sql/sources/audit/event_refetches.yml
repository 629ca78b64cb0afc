description: One row per OPERA property, saying how far the records that its business events name were fetched again.
key: [property_id]
requires: events
columns:
  property_id:
  through_delivery: {type: bigint, description: The last delivery in etl_gp_raw_opera.business_events that was followed.}
  failures: {type: integer, description: Attempts that have failed since then.}
  retry_at: {type: timestamp, description: "When the next attempt is due, after a failure."}
