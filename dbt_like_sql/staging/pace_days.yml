description: One row per property and stay date that pace covers, up to 365 days past the last day loaded.
key: [property_id, stay_date]
group: reports
columns:
  property_id:
  stay_date:
  stay_month: {type: date, description: "The first day of the stay date's month."}
  days_ahead: {type: integer, description: "Days from the last day loaded to the stay date, or 0 once it is reached."}
  is_known: {type: boolean, description: "The stay date is loaded or still to come."}
  is_known_last_year: {type: boolean, description: "The same for the stay date 364 days earlier."}
