description: One row per dataset, property and day that was loaded in full after that day's night audit.
key: [source, dataset, property_id, day]
columns:
  source: {type: text, description: "The property system: opera or athenaeum."}
  dataset: {type: text, description: The raw table.}
  property_id:
  day: {type: date, description: The property's business date.}
  loaded_at: {type: timestamp, description: When the day first became complete.}
