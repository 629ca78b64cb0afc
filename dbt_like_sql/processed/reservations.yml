description: One row per reservation, legacy history included, with its nights and the revenue that counts.
key: [res_id]
slice: [property_id, month(check_in_date)]
columns_from: clean.reservations
columns:
  current_res_id_og:
  legacy_class:
  stay_nights: {type: integer, description: "Nights of a live stay in a real room, however many rooms it has."}
  room_nights: {type: integer, description: Rooms occupied over those nights.}
  unpriced_nights: {type: integer, description: Stay nights whose price is unknown. The totals lack them.}
  booking_window: {type: integer, description: Days from booking to arrival.}
  cancellation_window: {type: integer, description: Days from cancellation to arrival.}
  total_room_rate_net: {type: money, description: Net room revenue. Null if none of it is known.}
  total_room_fnb_net: {type: money, description: Net food and beverage revenue.}
  total_room_other_net: {type: money, description: Other net revenue.}
  total_net: {type: money, description: Net revenue of all kinds.}
rebuild:
  by: [res_id]
  inputs:
    clean.reservations: [res_id]
    legacy_merge.reservations: [res_id]
    processed.rooms: [res_id]
tests:
  status_is_known:
    accepted_values:
      column: status
      values: [confirmed, checked_in, checked_out, cancelled, no_show, waitlist, superseded]
  every_room_has_its_reservation:
    description: Every row of processed.rooms belongs to a reservation.
    failing: >
      select rooms.res_id from {{ ref('processed.rooms') }} as rooms
      anti join {{ this }} as reservations on reservations.res_id = rooms.res_id
  nights_match_the_dates:
    description: A live stay that no cutoff touches has one night for each date before its departure.
    failing: >
      select res_id
      from {{ this }} as reservations
      join {{ properties() }} as properties on properties.property_id = reservations.property_id
      where legacy_class is null and coalesce(check_in_date >= cutoff_date, true)
        and stay_nights is distinct from case
          when {{ is_live('status') }} and not room_pm then date_diff('day', check_in_date, check_out_date) else 0
        end
  totals_match_the_rooms:
    description: For each property, the reservations and their rooms hold the same nights and revenue.
    failing: >
      select property_id
      from (
        select property_id, room_nights as nights, total_net as revenue from {{ this }}
        union all
        select property_id, -room_count, -room_stay_date_total_net from {{ ref('processed.rooms') }}
      ) as both_sides
      group by property_id
      having sum(nights) <> 0 or sum(revenue) <> 0
