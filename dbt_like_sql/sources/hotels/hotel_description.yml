description: One row per provider and hotel, as the latest feed describes it.
key: [provider, provider_hotel_id]
slice: [provider]
requires: hotels
columns:
  provider: {type: text, description: The provider that lists the hotel.}
  provider_hotel_id: {type: text, description: The id that the provider gives it.}
  name: {type: text, description: The name of the hotel.}
  address: {type: text, description: Its street address.}
  city: {type: text, description: Its town or region.}
  postal_code: {type: text, description: Its postcode.}
  country_code: {type: text, description: "Its country, in upper case."}
  latitude: {type: double, description: Degrees north.}
  longitude: {type: double, description: Degrees east.}
  phone: {type: text, description: Its phone number.}
  chain: {type: text, description: The name or code of its chain.}
  is_active: {type: boolean, description: False from its retirement until it moves to the archive.}
  modified_at: {type: timestamp, description: When a feed last changed it.}
  renamed_at: {type: timestamp, description: When a feed last changed its name.}
  moved_at: {type: timestamp, description: When a feed last changed its address or coordinates.}
