description: One row per consolidated id, with the details of its base hotel.
key: [consolidated_id]
requires: hotels
columns:
  consolidated_id: {type: bigint, description: The id of the hotel across providers. It is never given to another hotel.}
  provider: {type: text, description: The provider of the base hotel.}
  provider_hotel_id: {type: text, description: The id that the provider gives the base hotel.}
  name: {type: text, description: The name of the hotel.}
  address: {type: text, description: Its street address.}
  city: {type: text, description: Its town or region.}
  postal_code: {type: text, description: Its postcode.}
  country_code: {type: text, description: "Its country, in upper case."}
  latitude: {type: double, description: Degrees north.}
  longitude: {type: double, description: Degrees east.}
  phone: {type: text, description: Its phone number.}
  chain: {type: text, description: The name or code of its chain.}
  replaced_with_id: {type: bigint, description: "The id in use, if this hotel was merged into another. Null for a current hotel."}
