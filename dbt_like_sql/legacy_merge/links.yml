description: One row per loaded reservation of a current system that the id mapping ties to a legacy one.
requires: legacy
key: [res_id]
columns:
  res_id:
  property_id:
  res_id_og: {type: text, description: The legacy id.}
  holds_legacy_nights:
tests:
  mapping_names_legacy_stays:
    description: The id mapping names a legacy reservation that is not in the export, or was set aside.
    severity: warn
    references: {columns: [property_id, res_id_og], table: legacy.reservations}
