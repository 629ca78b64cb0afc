description: The exchange rates up to each cutoff. They stand apart so that today's rate rebuilds no legacy night.
requires: legacy
key: [property_id, day, currency_og]
columns_from: staging.property_rates
