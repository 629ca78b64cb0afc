description: One row per provider and hotel, with the consolidated hotel that it belongs to.
key: [provider, provider_hotel_id]
slice: [provider]
requires: hotels
columns:
  provider: {type: text, description: The provider that lists the hotel.}
  provider_hotel_id: {type: text, description: The id that the provider gives it.}
  consolidated_id: {type: bigint, description: The consolidated hotel.}
  is_base: {type: boolean, description: Whether the consolidated hotel has the details of this one.}
  matching_algorithm: {type: text, description: "evidence, manual, unique or never_matched."}
  match_score: {type: double, description: "From 0 to 1, for the best pair that it was matched by. Null unless matched by evidence."}
  consolidated_version: {type: timestamp, description: The modified_at of the description that was consolidated.}
