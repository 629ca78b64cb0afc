description: >
  One row per posting that is revenue, per line of a forecast, and per line of a revenue file that is set aside.
requires: athenaeum
slice: [property_id, month(synced_date)]
rebuild:
  by: [property_id, transaction_id]
  inputs:
    etl_gp_raw_athenaeum.revenues: [property_id, transactionid]
columns:
  res_id:
  res_id_og:
  confirmation_number:
  chain_id:
  property_id:
  transaction_id: {description: "Athenaeum's id of the transaction."}
  business_date: {type: date, description: "The day that it counts for."}
  kind: {description: "room, adjustment, fnb or other."}
  is_forecast: {type: boolean, description: "Expected, and not yet posted."}
  net_amount: {type: money, description: "The amount without tax, in the property's currency."}
  profile_id: {description: "Athenaeum's id of the guest, if the line has one."}
  first_name:
  last_name:
  room_id:
  room_type:
  room_rate_code:
  source:
  channel:
  synced_timestamp:
  synced_date:
  file_name: {description: "The file that holds the line."}
  file_line: {type: bigint, description: "The line on which the row starts."}
  reason:
