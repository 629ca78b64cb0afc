# A column name means one thing everywhere. A table that lists one of these names, with nothing after it,
# takes its type and description from here.

# Identity
res_id: {type: text, description: "Stable hash of the source system, the property and the source's id of the reservation."}
res_id_og: {type: text, description: "The source's own id of the reservation. A stay merged across a cutoff has the legacy id."}
current_res_id_og: {type: text, description: "The id in the property's current system. Null for a stay that only the legacy system knows."}
confirmation_number: {type: text, description: "The number that the guest was given."}
chain_id: {type: text, description: "The chain, within which guest ids are unique."}
property_id: {type: text, description: "The property's id in the settings."}
source_system: {type: text, description: "Where the row comes from: opera, athenaeum or legacy."}
guest_id: {type: text, description: "Stable hash of the source system, the chain and the source's id of the guest."}
guest_id_og: {type: text, description: "The source's own id of the guest."}
guest_cluster_id: {type: text, description: "One id per person, across properties and systems."}

# Reservations
status: {type: text, description: "confirmed, checked_in or checked_out (these three are live), cancelled, no_show, waitlist or superseded."}
booking_date: {type: date, description: "The day on which the booking was made."}
check_in_date: {type: date, description: "The day of arrival."}
check_out_date: {type: date, description: "The day of departure. For day use it equals the day of arrival."}
cancellation_date: {type: date, description: "The day on which the booking was cancelled."}
cancellation_reason: {type: text, description: "The source's code for why it was cancelled."}
guests_adults: {type: integer, description: "Adults on the booking."}
guests_children: {type: integer, description: "Children on the booking."}
channel: {type: text, description: "The channel through which it was booked."}
source: {type: text, description: "The source of business."}
market_segment: {type: text, description: "The market segment."}
travel_agent: {type: text, description: "The travel agent's name."}
company: {type: text, description: "The company's name."}
group_name: {type: text, description: "The group or block that the booking belongs to."}
promo_code: {type: text, description: "The promotion code."}
channel_og: {type: text, description: "The channel before the replacements in the settings."}
source_og: {type: text, description: "The source of business before the replacements in the settings."}
market_segment_og: {type: text, description: "The market segment before the replacements in the settings."}
travel_agent_og: {type: text, description: "The travel agent before the replacements in the settings."}
company_og: {type: text, description: "The company before the replacements in the settings."}
rooms_booked: {type: integer, description: "Rooms on the booking, whatever its status."}
share_group: {type: text, description: "Equal for the reservations that share one room. Null if the room is not shared."}
has_postings: {type: boolean, description: "The source supplies what was posted, and not only prices."}
is_placeholder: {type: boolean, description: "Stands in for a booking that was never delivered, to carry its revenue. It has no nights."}
legacy_class: {type: text, description: "Where the legacy stay lies against the cutoff: legacy, overlap or future. Null without one."}
holds_legacy_nights: {type: boolean, description: "Of the reservations that one legacy stay became, the one that takes its nights: the first live arrival."}
created_timestamp: {type: timestamp, description: "When the source created the record."}
last_modified_timestamp: {type: timestamp, description: "When the source last changed the record."}
synced_timestamp: {type: timestamp, description: "When this version was fetched."}
synced_date: {type: date, description: "The daily partition that loaded the row."}

# Rooms
room_stay_date: {type: date, description: "The business date."}
stay_date: {type: date, description: "The business date."}
room_id: {type: text, description: "The room's number."}
room_type: {type: text, description: "The room type."}
room_type_og: {type: text, description: "The room type before the replacements in the settings."}
room_rate_code: {type: text, description: "The rate plan."}
room_pm: {type: boolean, description: "A pseudo room, such as a posting master: it can earn, but nobody sleeps in it."}
room_count: {type: integer, description: "Rooms occupied: 0 unless it is a stay night. A shared room counts for one of its sharers."}
day_use_count: {type: integer, description: "Rooms used for the day only."}
booked_room_count: {type: integer, description: "Rooms booked for the night, whatever the status. A shared room counts once."}
is_complimentary: {type: boolean, description: "The rate code is one of the property's complimentary or house-use codes."}
is_of_record: {type: boolean, description: "False on the wrong side of the property's cutoff, where a row occupies and earns nothing."}
room_stay_date_is_stay_day: {type: boolean, description: "A date from arrival to departure of a live stay in a real room."}
room_stay_date_is_stay_night: {type: boolean, description: "A stay day before the day of departure."}
room_stay_date_is_check_in_day: {type: boolean, description: "The reservation's day of arrival, whatever its status."}
room_stay_date_is_check_out_day: {type: boolean, description: "The reservation's day of departure, whatever its status."}

# Money. Net means without tax.
currency: {type: text, description: "The currency of the row's amounts. From Clean on it is the property's."}
currency_og: {type: text, description: "The currency in which the source gave the amounts."}
exchange_rate: {type: "decimal(19,12)", description: "What the source's amounts were multiplied by. Null if the rate is missing."}
revenue_basis: {type: text, description: "rates (OPERA's rateInfo prices), postings (a closed day), forecast (an open day of a source with postings) or legacy."}
booked_rate_net: {type: money, description: "The agreed net price of the night for all its rooms, whatever the status. Null if unknown."}
forecast_fnb_net: {type: money, description: "Net food and beverage expected on the date."}
forecast_other_net: {type: money, description: "Other net revenue expected on the date, such as packages."}
posted_rate_net: {type: money, description: "Net room charges and adjustments posted for the date."}
posted_fnb_net: {type: money, description: "Net food and beverage posted for the date."}
posted_other_net: {type: money, description: "Other net revenue posted for the date."}
is_room_charged: {type: boolean, description: "A room charge is posted for the night, which ends its forecast."}
room_stay_date_rate_net: {type: money, description: "Net room revenue that counts. Null if the price is unknown."}
room_stay_date_fnb_net: {type: money, description: "Net food and beverage revenue that counts."}
room_stay_date_other_net: {type: money, description: "Other net revenue that counts."}
room_stay_date_total_net: {type: money, description: "Room, food and beverage and other revenue together, as far as known."}

# Reports
rooms_available: {type: integer, description: "Rooms for sale, from the settings."}
rooms_occupied: {type: integer, description: "Rooms slept in."}
rooms_sold: {type: integer, description: "Rooms occupied, less complimentary and house use."}
rooms_unpriced: {type: integer, description: "Rooms sold whose price is unknown. ADR leaves them out."}
day_use_rooms: {type: integer, description: "Rooms used for the day only."}
room_revenue: {type: money, description: "Net room revenue, day use included."}
fnb_revenue: {type: money, description: "Net food and beverage revenue."}
other_revenue: {type: money, description: "Other net revenue."}
total_revenue: {type: money, description: "Net revenue of all kinds."}
occupancy: {type: double, description: "Rooms sold over rooms available: 0.8 is 80%."}
adr: {type: money, description: "Average daily rate: room revenue over the rooms sold whose price is known."}
revpar: {type: money, description: "Room revenue over rooms available."}
is_complete: {type: boolean, description: "The day was loaded in full after its night audit."}

# Guests
first_name: {type: text, description: "Given name.", personal: true}
last_name: {type: text, description: "Family name.", personal: true}
email: {type: text, description: "The primary email address.", personal: true}
phone_number: {type: text, description: "The primary phone number.", personal: true}
birth_date: {type: date, description: "Date of birth.", personal: true}
nationality: {type: text, description: "Nationality, as the source codes it.", personal: true}
language: {type: text, description: "Preferred language, as the source codes it.", personal: true}
vip_level: {type: text, description: "VIP level, as the source codes it.", personal: true}
address_line: {type: text, description: "Street address.", personal: true}
address_city: {type: text, description: "City.", personal: true}
address_state: {type: text, description: "State or county.", personal: true}
address_postal_code: {type: text, description: "Postal code.", personal: true}
address_country: {type: text, description: "Country of the address.", personal: true}
memberships: {type: "struct(program text, number text, level text)[]", description: "Loyalty memberships.", personal: true}
preferences: {type: "struct(category text, value text)[]", description: "Stated preferences.", personal: true}
consent_email: {type: boolean, description: "Marketing by email: true if allowed, false if refused, null if unknown."}
consent_phone: {type: boolean, description: "Marketing by phone: true if allowed, false if refused, null if unknown."}
consent_sms: {type: boolean, description: "Marketing by text message: true if allowed, false if refused, null if unknown."}
consent_post: {type: boolean, description: "Marketing by post: true if allowed, false if refused, null if unknown."}
is_anonymized: {type: boolean, description: "The source has anonymised the profile."}

# Rows set aside
source_table: {type: text, description: "The table or kind of file that held the row."}
source_key: {type: text, description: "How to find the row at its source: its id, or its file and line."}
reason: {type: text, description: "Why the row was set aside. It holds no guest details."}
