description: >-
  One row per day for the whole group, in the reporting currency at that day's exchange rate. Each row names
  the properties that it lacks.
key: [stay_date]
columns:
  stay_date:
  rooms_available: {type: integer, description: "Rooms for sale at the properties that are loaded."}
  rooms_sold:
  rooms_occupied:
  rooms_unpriced:
  room_revenue:
  total_revenue:
  occupancy:
  adr:
  revpar:
  currency: {type: text, description: "The reporting currency. Null if none is set and the properties differ."}
  is_complete: {type: boolean, description: "Every property is in every figure."}
  properties_not_loaded: {type: text, description: "The properties missing from every figure, with commas between."}
  properties_not_converted:
    type: text
    description: "The properties missing from the amounts, ADR and RevPAR for want of an exchange rate."
tests:
  every_property_has_a_rate_to_the_reporting_currency:
    severity: warn
    description: >-
      Group revenue leaves out a property that has no exchange rate on the day. Add the rate to the file in
      analysis.exchange_rates.
    # Without a reporting currency nobody has asked for group amounts, and the report says how to get them.
    failing: |
      select stay_date, properties_not_converted as property_id, currency as to_currency from {{ this }}
      where properties_not_converted is not null and currency is not null
