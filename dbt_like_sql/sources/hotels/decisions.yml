description: One row per pair of hotels that a person has linked or unlinked.
key: [provider_a, provider_hotel_id_a, provider_b, provider_hotel_id_b]
requires: hotels
columns:
  provider_a: {type: text, description: The provider of one hotel.}
  provider_hotel_id_a: {type: text, description: Its id there.}
  provider_b: {type: text, description: The provider of the other.}
  provider_hotel_id_b: {type: text, description: Its id there.}
  decision: {type: text, description: link or unlink.}
  note: {type: text, description: The reason given.}
  decided_at: {type: timestamp, description: When it was decided.}
