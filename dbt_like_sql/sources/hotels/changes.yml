description: One row per batch and hotel whose cross-reference or details changed, with the cross-reference as it became.
key: [batch, provider, provider_hotel_id]
requires: hotels
columns_from: hotels.hotel_crossreference
columns:
  change: {type: text, description: "added, updated, matched, unmatched, nominated, demoted or retired."}
  previous_id: {type: bigint, description: The consolidated id that it had before.}
  replaces_previous: {type: boolean, description: Whether previous_id now stands for consolidated_id.}
  run: {type: bigint, description: Counts the runs that changed something.}
  batch: {type: bigint, description: Counts the commits. A run has one or more.}
  changed_at: {type: timestamp, description: When the run started.}
