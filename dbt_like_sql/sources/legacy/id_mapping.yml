description: One row per reservation that was moved into the current system, with the legacy id that it had.
key: [property_id, opera_res_id]
columns:
  property_id:
  opera_res_id: {type: text, description: "The id in the current system, be that OPERA or another."}
  res_id_og: {type: text, description: The legacy id.}
