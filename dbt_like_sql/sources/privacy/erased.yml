description: One row per source id or address digest of a person who has been erased. Loaders blank the rows that match.
columns:
  kind: {type: text, description: "guest, reservation or email."}
  source_system: {type: text, description: The system whose id it is. Null for an email.}
  scope: {type: text, description: "The chain of a guest, or the property of a reservation."}
  identifier: {type: text, description: "The source's id, or the SHA-256 of the address in lower case."}
  cause: {type: text, description: "request (nightaudit guests erase) or anonymised (by OPERA)."}
  erased_at: {type: timestamp, description: When the erasure began.}
  is_finished: {type: boolean, description: "False until no table, snapshot or file holds the details any more."}
