description: One row per pair of hotels that may be the same, and were left apart.
key: [provider_a, provider_hotel_id_a, provider_b, provider_hotel_id_b]
requires: hotels
columns:
  provider_a: {type: text, description: The provider of one hotel.}
  provider_hotel_id_a: {type: text, description: Its id there.}
  provider_b: {type: text, description: The provider of the other.}
  provider_hotel_id_b: {type: text, description: Its id there.}
  match_score: {type: double, description: From 0 to 1.}
  reason: {type: text, description: "weak evidence, close rival or conflict in group."}
