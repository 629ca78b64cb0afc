description: One row per daily file that is loaded. A file whose size or time differs from these is loaded again.
key: [dataset, property_id, synced_date]
columns:
  dataset: {description: "The raw table that the file fills: reservations or revenues."}
  property_id:
  synced_date: {description: "The day in the name of the file."}
  synced_timestamp: {description: "When the first file for that day was loaded."}
  file_name: {description: "The name of the file."}
  file_hash: {description: "SHA-256 of the file."}
  file_size: {type: bigint, description: "Its size in bytes."}
  file_modified: {type: double, description: "When it was written, in Unix seconds by the source's clock."}
  read_as: {description: "A digest of the encoding and the column mapping with which it was read."}
  field_count: {type: integer, description: "Columns in its header."}
  row_count: {type: bigint, description: "Rows below its header."}
  ends_in_line_break: {type: boolean, description: "Its last line is ended."}
