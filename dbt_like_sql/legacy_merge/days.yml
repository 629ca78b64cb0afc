description: >
  One row per property and closed day that the loaded legacy export covers: from its first live arrival to
  the day before the cutoff.
requires: legacy
python: nightaudit.legacy.coverage:covered_days
inputs: [legacy.reservations]
always: true
key: [property_id, day]
columns:
  property_id:
  day: {type: date, description: The business date.}
  rooms_available:
