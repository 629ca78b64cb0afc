description: One row per property, day and figure in the files in analysis.night_audit_totals.
key: [property_id, business_date, measure]
python: nightaudit.report.night_audit_totals:build
always: true
columns:
  property_id:
  business_date: {type: date, description: "The day that the night audit closed."}
  measure: {type: text, description: "The column of the file, such as room_revenue."}
  their_value: {type: money, description: "The property system's figure."}
