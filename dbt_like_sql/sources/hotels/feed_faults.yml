description: One row per line of a feed that was set aside, or loaded without its coordinates.
key: [file, file_line]
requires: hotels
columns:
  file: {type: text, description: The path below hotels.source.}
  file_line: {type: bigint, description: "The line, or the row of a Parquet file."}
  reason: {type: text, description: What is wrong with it.}
  is_loaded: {type: boolean, description: Whether the hotel was loaded all the same.}
