description: >
  One row per reservation and date, legacy history included. Every count and amount can be summed without a
  filter; only the booked_ columns include business that did not happen.
key: [res_id, room_stay_date]
slice: [property_id, month(room_stay_date)]
columns_from: clean.rooms
columns:
  room_stay_date_total_net:
  is_of_record:
rebuild:
  by: [res_id]
  inputs:
    clean.rooms: [res_id]
    legacy_merge.rooms: [res_id]
    legacy_merge.reservations: [res_id]
tests:
  no_night_is_counted_twice:
    description: Only the legacy system fills rooms before a property's cutoff, and only the current one from it on.
    failing: >
      select res_id, room_stay_date
      from {{ this }} as rooms
      join {{ properties() }} as properties on properties.property_id = rooms.property_id
      where room_count + day_use_count > 0
        and (rooms.source_system = 'legacy') <> coalesce(room_stay_date < cutoff_date, false)
  exchange_rates_are_known:
    description: Foreign amounts stay unpriced until the exchange-rate file has a rate for their day.
    severity: warn
    failing: >
      select distinct currency_og as from_currency, currency as to_currency, room_stay_date
      from {{ this }}
      where exchange_rate is null
        and room_stay_date_rate_net + room_stay_date_fnb_net + room_stay_date_other_net is null
