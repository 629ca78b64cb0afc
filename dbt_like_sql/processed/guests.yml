description: One row per guest profile, legacy ones included, with the person that it belongs to.
key: [guest_id]
columns_from: clean.guests
columns:
  guest_cluster_id:
rebuild:
  by: [guest_id]
  inputs:
    clean.guests: [guest_id]
    legacy_merge.guests: [guest_id]
    identity.guest_clusters: [guest_id]
tests:
  every_booking_has_its_guest:
    description: A reservation names a guest whose profile has not been loaded.
    severity: warn
    failing: >
      select reservations.res_id
      from {{ ref('processed.reservations') }} as reservations
      anti join {{ this }} as guests on guests.guest_id = reservations.guest_id
      where reservations.guest_id is not null
