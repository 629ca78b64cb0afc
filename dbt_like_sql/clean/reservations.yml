description: One row per reservation in a property's current system, as its newest version has it.
key: [res_id]
slice: [property_id, month(check_in_date)]
columns:
  res_id:
  res_id_og:
  confirmation_number:
  chain_id:
  property_id:
  source_system:
  guest_id:
  status:
  booking_date:
  check_in_date:
  check_out_date:
  cancellation_date:
  cancellation_reason:
  guests_adults:
  guests_children:
  channel:
  source:
  market_segment:
  travel_agent:
  company:
  group_name:
  promo_code:
  currency:
  rooms_booked:
  room_pm:
  is_placeholder:
  channel_og:
  source_og:
  market_segment_og:
  travel_agent_og:
  company_og:
  currency_og:
  created_timestamp:
  last_modified_timestamp:
  synced_timestamp:
rebuild:
  by: [res_id]
  inputs:
    staging.opera_reservations: [res_id]
    staging.athenaeum_reservations: [res_id]
tests:
  status_is_known:
    accepted_values: {column: status, values: [confirmed, checked_in, checked_out, cancelled, no_show, waitlist]}
  stay_runs_forwards:
    description: Every stay has both dates, and ends on or after its start.
    failing: select res_id from {{ this }} where not coalesce(check_in_date <= check_out_date, false)
