description: >
  One row per property, day and foreign currency with a rate into the property's own. Keyed like this,
  a new rate rebuilds only the days that it applies to.
key: [property_id, day, currency_og]
columns:
  property_id:
  day: {type: date, description: The day on which the rate holds.}
  currency_og:
  exchange_rate:
