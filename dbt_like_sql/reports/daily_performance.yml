description: >
  One row per property and closed day, legacy history included. A day that is not loaded has null figures.
  For a longer period, sum the counts and revenues and then divide.
key: [property_id, stay_date]
columns:
  property_id:
  stay_date:
  rooms_available:
  rooms_sold:
  rooms_occupied:
  rooms_unpriced:
  day_use_rooms:
  room_revenue:
  fnb_revenue:
  other_revenue:
  total_revenue:
  occupancy:
  adr:
  revpar:
  currency:
  revenue_basis:
  is_complete:
rebuild:
  by: [property_id, stay_date]
  inputs:
    processed.rooms: [property_id, room_stay_date]
    settings.property_days: [property_id, day]
    legacy_merge.days: [property_id, day]
tests:
  days_match_the_rooms:
    description: Each complete day holds exactly the rooms and revenue of processed.rooms.
    failing: >
      select days.property_id, days.stay_date
      from {{ this }} as days
      left join (
        select property_id, room_stay_date, sum(room_count) as rooms, sum(room_stay_date_total_net) as revenue
        from {{ ref('processed.rooms') }}
        group by property_id, room_stay_date
      ) as sums on sums.property_id = days.property_id and sums.room_stay_date = days.stay_date
      where days.is_complete
        and (days.rooms_occupied <> coalesce(sums.rooms, 0) or coalesce(days.total_revenue, 0) <> coalesce(sums.revenue, 0))
  rooms_are_priced:
    description: Some rooms sold have no known price, so revenue is understated on these days.
    severity: warn
    failing: select property_id, stay_date, rooms_unpriced from {{ this }} where rooms_unpriced > 0
  rooms_fit_the_hotel:
    description: More rooms are occupied than the settings give the property. Check its `rooms`, and its sharers.
    severity: warn
    failing: >
      select property_id, stay_date, rooms_occupied, rooms_available from {{ this }}
      where rooms_occupied > rooms_available
