description: >-
  One row per version seen of a guest's profile. Columns in camel case are OPERA's own fields, with every value
  as text.
slice: [month(synced_date)]
about:
  source: opera
  guest: profile_id
  anonymised: lower(anonymization_status) = 'anonymized'
columns:
  synced_date:
  chain_id:
  profile_id: {type: text, description: "OPERA's id of the profile."}
  property_id: {type: text, description: The property through which it was fetched.}
  version: {type: integer, description: "Counts 1, 2, 3 for each profile."}
  fetched_at: {type: timestamp, description: When this version was fetched.}
  digest: {type: text, description: "Hash of the version, by which a change is noticed."}
  rota: {type: bigint, description: "Hash of the id, which gives the profile its day in the cycle of refreshes."}
  is_gone: {type: boolean, description: "OPERA no longer has the profile: it was merged into another, or purged."}
  error: {type: text, description: "Why it could not be fetched. The next sync asks for it again."}
  anonymization_status: {type: text, description: "Requested or Anonymized, if OPERA says so."}
  lastModifyDateTime: {type: text, description: "When it was last changed."}
  privacyInfo:
    description: Consent by channel.
    type: >-
      struct(allowEmail text, allowPhone text, allowSMS text, optInEmail text, optInPhone text, optInSms text,
      optInMailingList text, optInMarketResearch text, optInThirdParty text)
  customer:
    description: Names and particulars.
    personal: true
    type: >-
      struct(personName struct(givenName text, surname text, nameType text)[], birthDate text, nationality text,
      language text, vipStatus text)
  emails:
    description: Email addresses.
    personal: true
    type: struct(emailInfo struct(email struct(emailAddress text, primaryInd text))[])
  telephones:
    description: Phone numbers.
    personal: true
    type: struct(telephoneInfo struct(telephone struct(phoneNumber text, primaryInd text))[])
  addresses:
    description: Postal addresses.
    personal: true
    type: >-
      struct(addressInfo struct(address struct(addressLine text[], cityName text, state text, postalCode text,
      country struct(code text), primaryInd text))[])
  profileMemberships:
    description: Loyalty memberships.
    personal: true
    type: struct(profileMembership struct(membershipType text, membershipId text, membershipLevel text)[])
  preferenceCollection:
    description: Preferences, by type.
    personal: true
    type: struct(preferenceType struct(preferenceType text, preference struct(preferenceValue text)[])[])
  payload: {type: text, description: "The whole profile as JSON, less payment cards and identity documents.", personal: true}
