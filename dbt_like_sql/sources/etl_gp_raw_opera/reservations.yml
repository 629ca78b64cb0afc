description: >-
  One row per version seen of a reservation, as OPERA's search returned it. Columns in camel case are OPERA's
  own fields, with every value as text.
slice: [property_id, month(synced_date)]
about:
  source: opera
  guest: profile_id
  reservation: reservation_id
  mentions: mentioned_profile_ids
  anonymised: lower(anonymization_status) = 'anonymized'
columns:
  synced_date:
  property_id:
  reservation_id: {type: text, description: "OPERA's id of type Reservation. A row without one gets `?` and its digest."}
  version: {type: integer, description: "Counts 1, 2, 3 for each reservation."}
  fetched_at: {type: timestamp, description: When this version was fetched.}
  digest: {type: text, description: "Hash of the payload, by which a change is noticed."}
  terms_digest: {type: text, description: "Hash of the fields whose change means that the rates must be read again."}
  confirmation_number:
  profile_id: {type: text, description: "The guest's profile."}
  mentioned_profile_ids: {type: "text[]", description: "The profiles of sharers, companions and contacts."}
  anonymization_status: {type: text, description: "Requested or Anonymized, if OPERA says so of the guest."}
  reservationStatus: {type: text, description: The status that is stored.}
  computedReservationStatus: {type: text, description: "The status as of the business date, such as DueIn."}
  createDateTime: {type: text, description: "When it was booked, in the hotel's time."}
  lastModifyDateTime: {type: text, description: "When it was last changed, in the hotel's time."}
  roomStay:
    description: Dates, room, rate and market.
    type: >-
      struct(arrivalDate text, departureDate text, adultCount text, childCount text, numberOfRooms text,
      roomType text, roomId text, roomNumber text, pseudoRoom text, ratePlanCode text, rateSuppressed text,
      rateAmount struct(amount text, currencyCode text), totalAmount struct(amount text, currencyCode text),
      marketCode text, sourceCode text, sourceOfBusiness text, bookingChannelCode text,
      promotion struct(promotionCode text), reservationBlock struct(blockName text))
  cancellationInfo: {type: "struct(code text, date text)", description: Why and when it was cancelled.}
  revenuesAndBalances:
    description: OPERA's own totals for the stay.
    type: >-
      struct(roomRevenue struct(amount text, currencyCode text), foodAndBevRevenue struct(amount text, currencyCode text),
      otherRevenue struct(amount text, currencyCode text), totalRevenue struct(amount text, currencyCode text),
      balance struct(amount text, currencyCode text))
  attachedProfiles:
    description: The company, travel agent, group and source. Attached people are in the payload only.
    type: struct(name text, reservationProfileType text)[]
  sharedGuests:
    description: The other guests of a shared room, by id only.
    type: struct(profileId struct(id text), reservationId struct(id text))[]
  reservationGuest:
    description: The guest as the search shows them.
    personal: true
    type: >-
      struct(givenName text, surname text, email text, phoneNumber text, birthDate text, language text,
      nationality struct(code text), vip struct(vipCode text),
      address struct(streetAddress text, cityName text, state text, postalCode text, country struct(code text)))
  payload: {type: text, description: "The whole row as JSON, less payment cards.", personal: true}
