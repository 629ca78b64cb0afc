description: One row per provider and retired hotel, kept for hotels.archive_months.
key: [provider, provider_hotel_id]
slice: [provider]
requires: hotels
columns_from: hotels.hotel_description
columns:
  archived_at: {type: timestamp, description: When it was moved here.}
