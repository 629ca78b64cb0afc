description: One row per guest profile, with the person whom it belongs to.
key: [guest_id]
python: nightaudit.guests.clusters:build
inputs: [clean.guests, legacy_merge.guests, legacy_merge.stays, processed.reservations]
group: processed
columns:
  guest_id:
  guest_cluster_id:
tests:
  cluster_is_named_after_one_of_its_profiles:
    description: A person's id is the guest_id of one of their own profiles.
    failing: |
      select guest_cluster_id from {{ this }}
      group by guest_cluster_id
      having count(case when guest_id = guest_cluster_id then 1 end) <> 1
