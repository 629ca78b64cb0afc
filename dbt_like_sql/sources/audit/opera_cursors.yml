description: One row per OPERA property, saying where its next sync starts.
key: [property_id]
columns:
  property_id:
  changes_read_at: {type: timestamp, description: "The start of the last sync that read all of the property's changes."}
  profiles_refreshed_on: {type: date, description: The last business date whose share of the profiles was read again.}
