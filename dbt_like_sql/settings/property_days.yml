description: One row per property and day, from its start date to two years past today.
python: nightaudit.models.calendar:property_days
inputs: [audit.loaded_days]
always: true
key: [property_id, day]
columns:
  property_id:
  day: {type: date, description: The property's business date.}
  rooms_available: {type: integer, description: "Rooms for sale, from the settings."}
  currency:
  is_closed: {type: boolean, description: The day's night audit is past.}
  is_loaded: {type: boolean, description: Every dataset of the property's source is complete for the day.}
