description: One row per line of a daily revenue file, with every column as text. The column names are assumed.
slice: [property_id, month(synced_date)]
about:
  source: athenaeum
  guest: "coalesce(profileid, property_id || '-' || confirmationnumber)"
  reservation: confirmationnumber
  mentions: "string_split_regex(line_text, '[|,;\\t]')"
columns:
  property_id:
  synced_date: {description: "The day in the name of the file."}
  synced_timestamp: {description: "When the first file for that day was loaded."}
  file_name: {description: "The file that holds the line."}
  file_hash: {description: "SHA-256 of the file."}
  file_line: {type: bigint, description: "The line on which the row starts."}
  transactionid: {description: "Identifies the transaction within the property."}
  confirmationnumber: {description: "The booking whose folio holds it."}
  businessdate: {description: "The day that it counts for."}
  transactiontype: {description: "Room, Adjustment, F&B, Other, Tax or Payment."}
  netamount: {description: "The amount without tax."}
  isfuture: {description: "Y for a forecast, N for a posting."}
  profileid: {description: "Identifies the guest."}
  firstname: {description: "Given name.", personal: true}
  lastname: {description: "Family name.", personal: true}
  roomnumber: {description: "The room's number."}
  roomtype: {description: "The room type."}
  ratecode: {description: "The rate plan."}
  sourcecode: {description: "The source of business."}
  channel:
  other_columns: {description: "Every other column of the file, as a JSON object by header.", personal: true}
  line_fault: {description: "Why the line could not be split into columns. Null if it could."}
  line_text: {description: "Such a line as it stood in the file.", personal: true}
