description: >-
  One row per figure compared with the property system's own: each measure of a property-day in the night-audit
  totals, and the revenue of each departed OPERA stay.
key: [subject, measure]
slice: [month(business_date)]
columns:
  subject: {type: text, description: "What is compared: a property and a day, or the res_id of a stay."}
  property_id:
  business_date: {type: date, description: "The day, or the stay's day of departure."}
  compared_with: {type: text, description: "night_audit (the totals file) or opera_stay (revenuesAndBalances in OPERA's search)."}
  confirmation_number:
  measure: {type: text, description: "The column of reports.daily_performance that is compared, such as room_revenue."}
  our_value: {type: money, description: "Our figure. Null if the day is not loaded or the stay has an unpriced night."}
  their_value: {type: money, description: "The property system's figure."}
  difference: {type: money, description: "Our figure less theirs."}
  is_within_tolerance: {type: boolean, description: "The difference is within the tolerance in the settings. Null without our figure."}
rebuild:
  by: [subject]
  inputs:
    settings.night_audit_totals: ["property_id || ' ' || cast(business_date as text)"]
    reports.daily_performance: ["property_id || ' ' || cast(stay_date as text)"]
    processed.reservations: [res_id]
    staging.opera_reservations: [res_id]
tests:
  days_tie_to_the_night_audit:
    severity: warn
    description: A day differs from the night-audit totals by more than the tolerance.
    failing: |
      select property_id, business_date, measure, difference from {{ this }}
      where compared_with = 'night_audit' and not is_within_tolerance
  stays_tie_to_opera:
    severity: warn
    description: A departed stay's revenue differs from OPERA's own total by more than the tolerance.
    failing: |
      select property_id, confirmation_number, measure, difference from {{ this }}
      where compared_with = 'opera_stay' and not is_within_tolerance
