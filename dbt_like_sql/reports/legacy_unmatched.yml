description: >
  One row per live stay, from either system, that lies on the wrong side of its cutoff for want of a row in the
  id mapping, with its likely counterpart.
requires: legacy
key: [res_id]
columns:
  property_id:
  source_system:
  res_id:
  res_id_og:
  status:
  check_in_date:
  check_out_date:
  nights_lost: {type: integer, description: Its nights on the wrong side of the cutoff. They do not count.}
  likely_res_id_og: {type: text, description: "The other system's id of the unmapped stay that is most like it."}
  match_score:
    type: integer
    description: "8 for the same confirmation number, 4 surname, 2 departure, 2 booking date and 1 arrival, added up."
  equally_likely: {type: integer, description: "How many stays have that score. Above 1, look before you map."}
  mapping_row: {type: text, description: "The line to add to the id mapping: property_id,opera_res_id,res_id_og."}
tests:
  every_moved_stay_is_mapped:
    description: These stays lose nights at the cutoff. reports.legacy_unmatched has the mapping rows to add.
    severity: warn
    failing: select property_id, source_system, res_id_og from {{ this }}
  legacy_nights_are_accounted_for:
    description: >
      Each night of a live legacy stay is counted, or lies from the cutoff on and is either the mapped
      reservation's or listed here.
    failing: >
      with stays as (
        select exported.*, cutoff_date
        from {{ source('legacy.reservations') }} as exported
        join {{ properties() }} as properties on properties.property_id = exported.property_id
        where cutoff_date is not null and {{ is_live('status') }}
      )
      select property_id
      from (
        select property_id, date_diff('day', check_in_date, check_out_date) as nights from stays
        union all
        select property_id, -count(*) from {{ ref('processed.rooms') }} as rooms
        semi join {{ ref('legacy_merge.stays') }} as stay on stay.res_id = rooms.res_id
          and rooms.room_stay_date >= stay.check_in_date and rooms.room_stay_date < stay.check_out_date
        where source_system = 'legacy' and is_of_record and {{ is_live('status') }}
          and (room_stay_date_is_stay_night or room_pm)
        group by property_id
        union all
        select property_id, -date_diff('day', greatest(check_in_date, cutoff_date), check_out_date) from stays
        semi join {{ ref('legacy_merge.links') }} as links
          on links.property_id = stays.property_id and links.res_id_og = stays.res_id_og
        where check_out_date > cutoff_date
        union all
        select property_id, -nights_lost from {{ this }} where source_system = 'legacy'
      ) as ledger
      group by property_id
      having sum(nights) <> 0
  legacy_revenue_is_counted:
    description: >
      Before the cutoff, processed.rooms holds exactly what the export gives live stays in the property's currency.
    failing: >
      select ledger.property_id
      from (
        select
          rooms.property_id,
          room_stay_date,
          coalesce(rooms.currency, stays.currency_og) as currency,
          coalesce(room_stay_date_rate_net, 0) + coalesce(room_stay_date_fnb_net, 0)
            + coalesce(room_stay_date_other_net, 0) as amount
        from {{ source('legacy.rooms') }} as rooms
        join {{ ref('legacy_merge.stays') }} as stays
          on stays.property_id = rooms.property_id and stays.res_id_og = rooms.res_id_og
        where {{ is_live('stays.status') }} and stays.holds_legacy_nights
        union all
        select property_id, room_stay_date, currency_og, -room_stay_date_total_net from {{ ref('processed.rooms') }}
      ) as ledger
      join {{ properties() }} as properties on properties.property_id = ledger.property_id
      where room_stay_date < cutoff_date and ledger.currency = properties.currency
      group by ledger.property_id
      having sum(amount) <> 0
